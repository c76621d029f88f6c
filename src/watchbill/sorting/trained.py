"""The sorter's weights, in hundredths. `python -m training` writes this file.

Trained on the Enron corpus, on Parakweet Labs' EmailIntentDataSet (Apache-2.0) and on the SpamAssassin public
corpus. docs/sorting.md has the credits.
"""

VOCABULARY = """
! $ % ? _address _link _number a ability able about above absence absolutely accept acceptable acceptance
accepted accepting access accessible accessing accommodate accordance according accordingly account accounting
accounts accuracy accurate achieve acknowledged acquired acquisition acres across act acting action actions
activate activation active activities activity actual actually ad add added adding addition additional address
addressed addresses addressing adds administration adopted ads advance advantage advantages advice advise
advised affect affected affiliate affiliates afford after afternoon again against age agency agenda agent
agents ages ago agree agreed agreement agreements agrees ahead aid aim ain't air airline al alcohol alert
alerts all allow allowed allowing allows almost alone along already also alternative alternatives although
always am amazing amended among amount amounts an analysis analyst analysts and anniversary announce announced
announcement announces annual annuity another answer answers anti anticipated any anymore anyone anything
anytime anyway anywhere apart apologies apologize app appeal appear appeared appears applicable application
applications apply appointed appointment appreciate appreciated approach approached approaching appropriate
approval approve approved approximately apps are area areas aren't arguments arise around arrange arranged
arrangement arrangements arrive arrived article articles as aside ask asked asking aspects assessment asset
assets assign assigned assignment assist assistance associated associates assume assumed assuming assured at
attached attachment attachments attack attacks attempt attend attendance attending attention attorney
attorneys attractive auction audience audio author authority authorization authorize authorized automated
automatic automatically availability available average avoid await awaiting award awarded aware away awesome
baby back backup bad balance ball bank banking bankruptcy bar base based basic basically basis be beat
beautiful became because become becomes becoming been beer before began begin beginning begins behalf behavior
behind being believe believed below beneficial benefit benefits best bet beta better between big biggest
billed billing billion bills binding bit black blame blank block blocks blog blue board body bonds bonus book
booked booking books boost border both bottom bought boundary box boxes brand break brief briefly bright bring
bringing brings broad broker brought browser budget build building built bunch bureau business businesses busy
but button buy buying by cable cake calculate calculations call called calling calls came campaign can can't
cancel candidate cannot cap capabilities capability capacity capital capture car card cards care career
carefully carrier carry case cases cash catch category cause caused causing cell cellpadding cellspacing
central cents century certain certainly chain challenges chance chances change changed changes changing
channel channels charge charged charges charset chart chat check checked checking checks chief children choice
choices choose circumstances cities civil claim claims clarify class classic clean cleaned clear cleared
clearly click clicking client clients close closed closely closer closing co code coffee cold collateral
collect collected collecting collection college column combine combined come comes comfortable coming comment
comments commercial commercially commission commit commitment committed commodity common communicate
communication communications communities community companies company company's compare compared comparison
compatible compensation compete competing competition competitive competitors complete completed completely
completing completion compliance complicated components comprehensive computer computers concept concepts
concern concerned concerning concerns condition conditions conduct conference confidence confident
confidential confidentiality confirm confirmation confirmed confirming confirms conflict confused confusion
congestion conjunction connect connected connection connections consider considerable consideration considered
considering consistent constitute consultant consulting consumers contact contacted contacting contacts
contain contained containing contains content contents continue continued continues continuing contract
contracted contracts contribute control controls convenience convenient conversation conversations convert
cool cooperation copied copies copy copying core corporate correct corrected correctly corresponding cost
costs could couldn't count counting countries country couple course court courtesy cover coverage covered
covering covers crap create created creating credit credits crisis criteria critical cross currency current
currently curve curves customer customers cut cuts daily dangerous data database date dated dates day days de
deadline deal dealing deals debt decade decide decided decides decision decisions declared decline deep
default defer define defined definitely definition degree delay delayed delete deleted deleting deliver
delivered delivering delivery demand depending depends deposit deposited depth derived described description
descriptions deserve design designated designed desire desired desk desktop destination destinations detail
detailed details detected determination determine determined develop developed developing development device
devices dial did didn't differ difference different difficult difficulties difficulty digit direct direction
directions directly director directory disaster disclose disclosure discount discounts discover discuss
discussed discussing discussion discussions displayed displaying dispute dissemination distance distribute
distributed distribution div divided do docs document documentation documents does doesn't dog doing dollar
dollars domain domestic don't donation done double down download downloading draw drawing drawn dream drink
drinking drive driver driving drop dropped due during duties each earlier earliest early earn earnings easier
easily easy eat economic economy edit effect effective effectively efficient effort efforts eight either
elections electrical electronic eligible eliminate else email emailing emails emergency emerging employed
employee employees employers employment en enable enables encounter encourage end ended ending enhance
enhanced enjoy enjoyed enough ensure enter entered entering enterprise entertainment entire entirely entities
entitled entity entry envelope environment environmental equal equipment equiv equivalent error especially
establish established estimate estimates et etc evaluation even evening event events ever every everyday
everyone everyone's everything evidence exact exactly example examples exceed excellent except exception
excess excited exciting exclusively execute executed execution exist existing exit expand expansion expect
expectations expected expecting expense expenses experience experienced experiencing expert expertise experts
expiration expires explain explained explaining explore exposure express expressed ext extend extended
extension extensive extent external extra extremely eye eyes face faces facilities facility facing fact fail
failed failure fairly fall familiar families family fans fantastic far fast favor favorite fax feature
features featuring federal fee feedback feel feeling feels fees fell fellow felt few ffffff field fields fight
figure file filed files filing fill filled filling final finally finance financial financing find finding fine
finish finished fire firm firms first fit five fix fixed flat flexibility flexible flight floor flow fly focus
focused folder folders folks follow followed following follows font food for force forced foreign forever
forget forgot form formal formally format formats former formerly forms forth forward forwarded forwarding
forwards found four free frequently fresh friend friendly friends from front fuel full fully fun function
functions fund funding funds funny further future gain game games gather gathering gave general generally
generate generated generating generation get gets getting gift girl give given gives giving glad global go
goal goals goes going golf gone good got gotten governing government grab great greater greatest greatly
ground group groups grow growing grown growth guaranteed guarantees guess guidance guide guy guys had half
hand handle handled handling hands handy hang happen happened happening happens happy hard harder hardware has
hasn't hate have haven't having he he's head heading heads health healthy hear heard hearing heart heavily
held help helped helpful helping helps her here here's herein hesitate high higher highest highlighted him
himself hire hired hiring his historical history hit hitting hold holding hole holidays home honest honor
honored hope hopefully hopes hoping host hosting hot hotel hotels hour hours house how however html huge humor
hundreds hungry hurry hurt i i'd i'll i'm i've icon id idea ideal ideas identified identify identifying ie if
ignore ii image images imagine immediate immediately immigration impact impacts implement implementation
implemented implementing importance important impossible impressed improve improvement improvements in inbox
inc incident include included includes including inclusive income incomplete inconvenience incorporate
incorrect increase increased increases increasing incur independence independent index indicate indicated
individual individuals industrial industries industry influence info inform information informational informed
infrastructure initial initially inline input inquiries insert inside insight install installation installed
installing installment instance instant instantly instead instructed instruction instructions instruments
insurance insure integrate integrated integration integrity intellectual intelligence intend intended intent
intention interest interested interesting interests interface internal internally international internet
interruption intervention interview into introduce introduction inventory invest invested investigation
investigations investment investments investor investors invitation invitations invite invited invoice involve
involved involvement involves involving is island isn't issue issued issues it it's item items its itself job
jobs join joined joining joint joke journey judge jump just keep keeping keeps kept key kick kids killed kind
knew know knowledge known knows lack laid land language laptop large larger largest last lasting late later
latest launch law laws lawyer lawyers lead leader leaders leading learn learned learning lease least leave
leaving led left legal legally legislation lenders length less let let's lets letter letters letting level
levels liability license licensed licenses life lifestyle lift light like likely limit limited limits line
lines link links liquid liquidity list listed listen listening listing lists literally little live lives load
loan local locate located location locations log logging login long longer look looking looks loop lose loss
lost lot lots love loved low lower luck machine made mail mailbox mailed mailing mailings mails main maintain
maintained maintenance major majority make makes making man manage managed management managers managing manner
manual manually many margin marked market marketers marketing marketplace markets married massive master match
matches matching material materials matter matters maximize maximum may maybe me mean meaning means meant
meantime measures mechanism media meet meeting meetings meets member members membership memories memory men
mention mentioned menu merger mess message messages met meta meter method methods mid middle might mile miles
million mind mine minimum minute minutes miss missed missing mistake mix mixed mobile mode model models modem
modified modify moment moments money monitor monitoring monitors month monthly months more morning most mother
move moved moves movie moving much multiple must my myself name named names nation national natural nature
near nearly necessarily necessary need needed needs negative negotiate negotiating nervous network networks
never new news newsletter next nice night nightly nights no nominate nominated non none noon nor normal
normally not note noted notes nothing notice noticed notification notified notify now number numbers numerous
objective objectives obligation obligations obtain obtained obtaining occur occurred of off offer offered
offering offers office officer officers offices official officially officials offline often ok okay old older
on once one ones ongoing online only onto open opened opening opens operate operating operation operations
opinion opinions opportunities opportunity opt option options or order orders organization organizations
organized original originally other others otherwise ought our ourselves out outlined outside outstanding over
overall owe owed own owned owner ownership owns pace pack package packages page pages paid pain panel paper
paperwork parameters parents parking part participants participate participating participation particular
particularly particulars parties partner partners partnership parts party pass passed password passwords past
paste path pattern pay paying payment payments peak penalties pending people per percent perception perfect
perform performance performed perhaps period periodically permission permit permits person personal personally
persons perspective phase phone phones photo photos physical pick pics picture pictures piece pilot pink pizza
place placed places plain plan plane planned planning plans plant plants platform play played player players
playing please pleased pleasure pledge plenty plug plus pm point points policies policy political pool popular
portfolio portion position positions positive possibilities possibility possible possibly post posted posting
posts potential pounds powerful practice practices pre prefer preferences preferred preliminary premier
premium preparation prepare prepared preparing presence present presentation presentations presented
presenting preserve press pressure pretty prevent previous previously price prices pricing primary principal
print printed printer printing prior priority privacy private privilege privileged probably problem problems
procedure procedures proceed process processes processing procurement produce produced producers product
production products professional profile profit profits program programs progress prohibited project projects
promise promised promises promote proper properly property proposal proposals propose proposed protect
protected protection proud prove provide provided provider providers provides providing provisions public
published publishing pull pulled pulling purchase purchased purchases purchasing purpose purposes pursue push
put putting qualified qualify quality quantities quantity quarter quarterly question questionnaire questions
quick quicker quickly quit quite quot quote quotes raise raised ran range rate rates rather rating ratio re
reach reached reaching reaction read reader reading ready real reality realize realized really reason
reasonable reasons recall receipt receivable receive received receiving recent recently reception recipient
recognize recommend recommendation recommendations recommended record recorded recording records recovery
recruiting red reduce reduced reducing refer reference references reflect refund regard regarding regardless
regards region register registration regular regulatory related relating relationship relationships relative
relay release released releases relevant reliability reliable reliance relief remain remaining remains
remember reminder reminds removal remove removed rent rep repairs repay replace replacement reply report
reported reporting reports represent representative representatives representing represents reputation request
requested requesting requests require required requirement requirements requires research resend reserve
reserved reset resident resolution resolve resolved resource resources respect respond responded responding
response responses responsibility responsible rest restore restored restricted restrictions result resulted
resulting results resume retail retain retention retrieve retrieving return returned returns revenue review
reviewed reviews revision revisions reward right rights rise risk risks road role roll rolled room rough round
route rule rules run running runs safe safety said sale sales same sample satisfied save saved saving savings
saw say saying says scale scenarios schedule scheduled scheduling school score screen scroll search season
second seconds secret section sector secure secured security see seeing seek seeking seem seemed seems seen
select selected selection self sell selling seminar send sender sending sends senior sense sent sentence
separate separately separation series serious serve served server servers serves service services serving
session sessions set sets setting settings settle settlement setup several severe shall share shared
shareholder shares sharing she sheet ship shipped shipping shirt shop shopping short shortly shot should show
showing shown shows shut shutdown side sides sign signature signed significant signing similar simple simply
since sincerely single sit site sites situation situations six size skills sleep slight slightly slow small
smart snapshot so software sold sole solely solution solutions some somebody someone something sometime
sometimes somewhat somewhere soon sooner sorry sort sorted sound sounds source sources space spare speak
speaker speakers speaking special specials specific specifically speech speed spend spending spent split
sponsor spot spread spreads spreadsheet staff stage stand standard standards start started starting starts
startup state stated statement statements stating stations status stay staying step steps still stock stop
stopped stops storage store story straight strategy stream strictly strikes strong strongly structure
structures stuck student students study stuff style sub subject submission submit submitted submitting
subscribe subscriber subscription substantial substitute succeed success successful successfully such
sufficient suggest suggested suggestion suggestions suggests sum summary summer super supplement supplied
supplies supply support supported supporting supposed sure surprised surrounding survey surveys survive
suspended suspicious swap sweet switch switched system systems tab table tag take taken takes taking talk
talked talking talks tank target targeted targeting task tasks tax taxes team teams technical techniques
technologies technology telecommunications telephone telephony tell tells temporary ten term terminate terms
terrorist test tested testing tests text th than thank thanks that that's the their them then there there's
therefore these they they're thing things think thinking thinks third this those though thought thoughts
thousand thousands threat threats three through throughout thru thus ticket tickets tight till time timely
times timing tips title to today today's together told toll tomorrow tonight too took tool tools top topic
topics total touch tough toward towards town track tracking traded trades tradition traffic training
transaction transactions transfer transferred transferring transition transmission transport travel traveling
treat treated tremendous trend trial tried trigger trip trouble true truly trust try trying tuned turn turned
turns twice two type types typically ultimate unable under underlying understand understanding understands
unfortunately unique unit units unless unlimited unsubscribe until up upcoming update updated updates upgrade
upgraded upon upside upstream urgency url us use used useful user uses using usual usually utilize vacation
valid valuable value valued values variety various varying vehicle venture verify version versions very via
vice video videos view viewed viewing views violation virus viruses vision visit visiting voice volume volumes
volunteers vote wait waiting wake walk want wanted wanting wants warm warning was wasn't waste watch water way
ways we we'd we'll we're we've weak wear weather web website week week's weekend weekly weeks well went were
western what what's whatever when whenever where whether which while white who whole whom why wide width wife
will willing win window winner winning wish with within without woman women won won't wonderful wondering word
words work worked workers working works world world's worldwide worried worries worry worse worth worthwhile
would wouldn't write writes writing written wrong wrote year year's years yes yesterday yet you you'd you'll
you're you've young your yours yourself zero zone
"""

REQUEST = """
!+hurry=-27 $+$=63 $+_number=-93 %=-33 %+of=38 %+off=-48 ?=135 ?+.=315 ^+_=-33 ^+a=-171 ^+after=40 ^+also=90
^+although=19 ^+and=-107 ^+apply=99 ^+are=26 ^+as=-55 ^+attached=-43 ^+before=-58 ^+by=-42 ^+can=140
^+check=170 ^+click=-24 ^+could=148 ^+did=160 ^+do=38 ^+does=-43 ^+don't=63 ^+feel=24 ^+final=-23
^+finally=-36 ^+for=120 ^+give=35 ^+go=92 ^+good=-76 ^+guys=58 ^+have=77 ^+he=-40 ^+here=-56 ^+how=-129
^+however=-50 ^+i=-46 ^+i'd=28 ^+i'll=-27 ^+i'm=-34 ^+i've=-43 ^+if=-67 ^+in=-112 ^+it=-73 ^+keep=40
^+last=-52 ^+learn=33 ^+let=85 ^+let's=211 ^+lets=60 ^+look=-65 ^+looking=-62 ^+looks=45 ^+maybe=35 ^+me=-49
^+my=-47 ^+need=32 ^+note=28 ^+now=-32 ^+one=-67 ^+or=38 ^+our=-45 ^+perhaps=74 ^+please=321 ^+remember=106
^+search=-32 ^+send=51 ^+she=-72 ^+shop=94 ^+should=117 ^+so=-73 ^+sorry=-83 ^+specifically=-25 ^+sure=-39
^+tell=93 ^+thank=-40 ^+thanks=-83 ^+that=-123 ^+the=-234 ^+then=-35 ^+there=-49 ^+these=-47 ^+they=-26
^+this=-158 ^+to=211 ^+today=-62 ^+try=88 ^+unfortunately=-82 ^+use=143 ^+we'll=28 ^+we're=-47 ^+when=36
^+where=-82 ^+whether=-58 ^+who=94 ^+will=63 ^+with=-49 ^+would=113 ^+yes=33 ^+your=-87 _=31 _+!=-34 _+?=24
_+_=-54 _+_address=-21 _+_link=-55 _+_number=-62 _+a=-120 _+about=42 _+account=28 _+address=24 _+air=-22
_+am=46 _+an=-31 _+and=-50 _+any=45 _+app=-54 _+are=28 _+around=-73 _+as=100 _+asked=25 _+at=-119 _+be=32
_+before=42 _+better=35 _+between=-23 _+board=22 _+business=83 _+but=-120 _+by=-92 _+call=-47 _+called=-44
_+code=70 _+commercial=-65 _+company=-58 _+control=31 _+could=-83 _+credit=-27 _+daily=55 _+data=22 _+date=42
_+development=-50 _+did=-106 _+discussion=29 _+do=59 _+email=53 _+even=-35 _+evening=67 _+folder=-43 _+from=75
_+get=53 _+gets=-43 _+give=-27 _+go=105 _+had=-37 _+has=46 _+have=-25 _+here=-28 _+hotel=-37 _+house=27 _+i=42
_+i'm=90 _+in=-44 _+index=69 _+insurance=-70 _+interview=51 _+into=-55 _+is=38 _+it=84 _+just=70 _+last=73
_+later=-39 _+line=-55 _+marketing=24 _+may=-24 _+meeting=44 _+morning=115 _+my=19 _+need=-53 _+new=-35
_+night=54 _+not=38 _+notes=-37 _+now=30 _+numbers=23 _+of=-28 _+on=50 _+operations=-33 _+or=-91 _+over=-29
_+party=100 _+payment=-25 _+plant=-48 _+please=75 _+points=-34 _+policy=-40 _+pool=-40 _+premium=33
_+problem=23 _+product=52 _+purchase=-27 _+re=-22 _+regarding=39 _+reports=36 _+review=31 _+right=39
_+search=-31 _+send=47 _+session=-39 _+she=-36 _+short=25 _+should=-75 _+simply=28 _+since=32 _+sounds=35
_+stock=47 _+support=79 _+sure=-43 _+system=-28 _+take=30 _+then=107 _+there=-27 _+these=-38 _+things=-35
_+this=67 _+time=-47 _+today=123 _+tonight=21 _+took=-30 _+transmission=39 _+use=-37 _+value=58 _+version=-57
_+via=-67 _+want=-44 _+we=-31 _+we'll=51 _+week=-37 _+when=68 _+will=-107 _+win=-32 _+with=-66 _+without=80
_+work=-29 _+would=29 _+yet=-33 _+you=-31 _+your=-98 _address=-44 _address+.=-34 _bias=-204 _link+.=-90
_link+to=100 _number+!=29 _number+%=-33 _number+?=-23 _number+_=-59 _number+_number=62 _number+am=131
_number+and=69 _number+at=-35 _number+but=60 _number+days=17 _number+for=-46 _number+free=-51 _number+i=-41
_number+if=-78 _number+in=26 _number+is=-33 _number+months=-38 _number+off=34 _number+or=85 _number+people=65
_number+th=38 _number+that=-28 _number+with=26 _number+year=-32 _number+you=-65 a+_=-54 a+_number=22 a+beer=22
a+bit=-67 a+call=126 a+chance=87 a+check=24 a+deal=33 a+difference=-76 a+discussion=102 a+few=49 a+follow=-30
a+free=-46 a+friend=-53 a+good=-28 a+great=-86 a+list=70 a+look=55 a+meeting=56 a+minute=67 a+month=-37
a+note=-43 a+number=69 a+problem=21 a+question=104 a+reminder=59 a+small=-27 a+super=35 a+time=-32 a+very=-28
a+week=-55 a+while=-52 a+wonderful=-42 able=-27 able+to=-27 about=63 about+.=-36 about+_=102 about+a=-37
about+how=83 about+it=32 about+that=57 about+this=33 about+your=-45 above=69 access=-58 access+.=-36
access+to=35 accommodate=54 according=28 according+to=28 account=35 account+information=-29 account+please=-22
act+!=24 act+now=-21 activate+your=-43 active=-57 actually=-75 add+_=-29 add+_address=-60 add+to=-61
add+us=-63 addition+to=-18 address+.=26 address+?=57 address+and=52 address+book=-140 address+by=55
address+so=-47 addresses=-41 advice=-28 after=66 after+the=-42 after+work=23 after+you=126 again=-49
again+.=34 against=-28 ago=-47 agreement=-79 agreements=-34 ahead=91 ahead+.=-24 ahead+and=72 ain't=-27
air=-37 all=-82 all+_=-34 all+email=-34 all+of=-24 all+on=22 all+the=-32 all+these=62 all+your=-35 allow=-47
almost=-31 along=45 already=-67 already+have=-27 also+i=-35 also+please=68 alternative=-32 always=-82
always+get=-33 am=80 am+_=77 am+_number=111 am+available=-27 am+going=-63 am+still=-46 am+sure=25 amount=-31
an=73 an+_=-90 an+update=30 analyst=-62 and+_number=-79 and+a=-24 and+address=-69 and+advice=-63
and+associated=-29 and+discuss=35 and+email=95 and+find=32 and+get=138 and+give=64 and+happy=-25 and+have=72
and+i'll=46 and+i'm=-28 and+if=49 and+install=-35 and+it=-57 and+let=82 and+love=-27 and+me=-41 and+my=-29
and+need=-36 and+one=35 and+or=-30 and+password=86 and+running=-44 and+save=43 and+see=25 and+share=25
and+she=47 and+should=-45 and+start=29 and+take=46 and+tell=67 and+the=-50 and+thought=-29 and+tomorrow=-40
and+try=30 and+want=-96 and+we=-79 and+we'll=88 and+were=-23 and+what=-39 and+your=-38 annual=-46 another=-76
another+_=-51 answer=-100 any=108 any+_=-76 any+chance=27 any+further=86 any+help=56 any+more=-44 any+of=-62
any+problems=59 any+questions=-172 any+time=127 anymore=-25 anymore+just=-25 anything=48 anytime=-110
apologies=59 apologies+for=32 app+store=53 appear=-41 appears=-46 application=31 application+and=-56 apply=31
appointment=-67 appreciate=111 appreciate+it=24 appreciate+your=55 appreciated=36 appreciated+.=36
approach=-28 appropriate=72 approval=-49 approve=39 apps=40 are=-88 are+all=53 are+available=85
are+discussing=31 are+doing=26 are+getting=-57 are+going=44 are+in=88 are+looking=-58 are+not=-31 are+now=-35
are+on=-37 are+out=-33 are+still=-51 are+supposed=31 are+trying=-48 are+you=158 areas=-32 around=-51
around+_number=38 arrange=62 arrange+a=60 arrive=30 as=-32 as+a=-66 as+i=40 as+it=72 as+many=-35 as+much=-50
as+of=-42 as+part=53 as+possible=77 as+the=-35 as+we=-69 as+you=-89 as+your=25 ask=128 ask+_=40 ask+for=35
asked=-38 asset=81 assignment=-46 assistance=-74 associated=-29 assume=27 assume+that=56 assuming=-23 at=125
at+_=-57 at+_number=113 at+any=46 at+home=23 at+it=41 at+least=-41 at+my=31 at+some=-23 at+this=-24 at+your=99
attached=-39 attached+is=-82 attachment=-37 attachment+.=-39 attachments=23 attend=66 attend+.=47
attend+the=33 attending=36 attention=-41 attractive=-46 available+?=-68 available+_=87 available+and=-29
available+for=29 available+on=-25 available+to=71 avoid=-43 avoid+any=-28 aware=-40 aware+of=-32 away=107
awesome=-25 baby=-28 back+_=35 back+and=61 back+in=78 back+to=73 back+with=-143 balance=-51 bank=-26 bar=88
base=49 based=-34 based+on=-40 basis=-73 be=111 be+_=-75 be+a=-81 be+able=-26 be+as=37 be+at=32
be+available=-33 be+glad=31 be+great=50 be+happy=66 be+helpful=55 be+in=-58 be+included=-62 be+on=-22
be+one=-36 be+possible=42 be+removed=-41 be+sending=-44 be+sure=81 be+the=-57 be+there=47 be+up=32
be+useful=41 because=-43 because+i=-25 becoming=17 been=-127 been+_=-45 beer=37 before=72 before+_number=24
before+the=73 begin=82 behind=-30 being=-64 believe+that=-44 believe+we=80 below+.=60 below+to=-85 benefit=29
benefits=-37 best+_=-21 best+for=55 best+to=47 bet=-26 better+for=-41 between+now=39 big+_=20 biggest=49
billing=44 bills=36 bit=-66 board=31 bonus=-47 book+.=-49 book+and=-38 both+of=28 break+the=-64 bring=-83
brings=30 broker=-33 browser+.=24 budget=-46 budget+.=-51 business+.=-40 business+_=-36 busy=75 but=-99
but+i=-47 but+i'm=-22 but+if=91 but+it=-42 but+the=29 but+we=56 but+you=-30 button=-26 buy=-110 by=25
by+_number=-44 by+and=26 by+email=64 by+phone=24 by+the=-33 by+tomorrow=-35 call=249 call+_=-41 call+and=31
call+at=-60 call+him=-99 call+if=31 call+in=28 call+on=-33 call+to=39 call+tomorrow=53 call+with=71
call+you=113 called=-85 calling=-39 came=-62 can=153 can't=-61 can't+wait=-29 can+_=-61 can+add=49
can+also=-47 can+come=34 can+discuss=65 can+do=55 can+find=-44 can+have=85 can+help=-138 can+i=33 can+meet=41
can+now=-65 can+provide=-27 can+select=-64 can+set=24 can+take=61 can+talk=31 can+unsubscribe=-45 can+use=-48
can+we=50 can+you=177 cancel=-31 candidate=-28 cannot+be=-29 capital=21 card=-45 carry=-31 case=76 case+.=24
case+of=33 cash=34 cause=-77 cell=23 chain=-24 challenges=-39 chance=92 chance+of=27 chances=50 change=-130
change+your=-110 chat=103 chat+.=-33 check=162 check+out=-58 check+your=71 checked=-37 checking=-75 choose=84
circumstances=-29 claim=-88 clarify=-25 class=-41 clear=-31 click+below=56 click+on=-46 click+the=-29
clicking+on=-82 close=-39 closing=-33 code=24 coffee=-31 collecting=-25 collecting+!=-25 come=38 come+by=81
come+in=-37 come+to=-29 come+up=47 comes=36 comfortable=58 comfortable+with=58 comment=-78 comments=-55
comments+to=33 commercial=-64 committed=-31 committed+to=-31 communication=64 communication+from=-47
community=-33 companies=-23 company=-141 compare=64 competitive=-45 complete=81 complete+the=30
complete+your=38 completed=-45 concerning=-40 concerning+the=-42 concerns=-95 concerns+please=-45 condition=39
conference=29 conference+room=29 confirm+that=31 connection=34 consider=57 contact=61 contact+_=29
contact+us=-44 contacts=-82 continue=-85 continue+to=-128 continues=40 continues+to=33 continuing+to=-31
contract=66 contracts=36 control=30 convenience=39 conversation=29 copies=80 copies+of=69 copy=41 copy+of=59
copy+to=-57 copying=-25 corporate=39 correctly=-41 cost=-33 costs=-42 costs+of=-31 could=210 could+_=41
could+provide=-30 could+you=155 couldn't=-49 course=-35 cover=166 covered=-92 create=46 created=104
credit+.=54 current+_=-32 currently=-35 customer=41 customer+service=27 customers=-28 data=35 data+on=-29
date=-28 date+.=-23 date+_=-49 day=-50 day+.=-37 day+?=46 day+and=-33 day+to=-80 day+tomorrow=49 days+to=-38
de=72 de+brief=72 deal=-36 deal+.=55 deal+_=33 deal+_number=-43 deals=70 defer=78 degree=-26 delay=61
delivered=36 delivered+to=-41 delivery=-57 delivery+of=-27 delivery+to=-63 demand=-29 deposit=56 desk=61
detail=31 details=43 details+.=45 development=-34 development+of=-33 did=-121 did+_=64 did+get=-24 did+not=-51
did+we=-85 did+you=59 didn't=-136 didn't+get=-50 difference=-68 difference+in=-23 different=-35 difficult=-34
difficult+to=-44 direct=-51 directly=23 director=-28 discuss=439 discuss+.=112 discuss+a=27 discuss+further=45
discuss+it=23 discuss+the=-41 discuss+tomorrow=31 discuss+with=48 discussed=-77 discussed+this=-27
discussed+yesterday=50 discussing=101 discussing+the=29 discussion=113 discussion+about=42 discussions=62
discussions+.=44 discussions+with=42 distributed=-35 do=-72 do+.=58 do+about=44 do+have=27 do+i=-74 do+not=80
do+we=35 do+you=27 does=-46 does+.=-41 does+not=53 doesn't=-82 doing=-33 dollars=-40 don't=92 don't+_=69
don't+forget=68 don't+have=-33 don't+hesitate=54 don't+know=-73 don't+make=55 don't+need=-28 don't+think=-61
don't+worry=-67 don't+you=93 done=50 download=89 download+it=77 download+the=-70 dream=-85 drinking=-57
drive=-24 drop=45 due=-41 due+to=-41 during=73 during+_=-42 during+the=36 each=32 each+day=25 earliest=28
early=57 early+_=25 early+next=75 earn=-83 easy+for=-47 edit=67 effect=-44 effective=75 effort=-50 either=-62
eliminate=-33 else=27 email=-52 email+.=-48 email+_=-41 email+address=60 email+and=66 email+at=46
email+communication=-34 email+from=-35 email+if=-71 email+preferences=-64 email+so=-72 email+the=45
email+to=-63 email+us=67 emailing=-96 emails+click=71 emails+from=-42 emails+please=-49 employee=-57 end=-59
enjoy=-61 enjoy+_=-69 enough+to=-24 ensure=-48 ensure+delivery=-64 enter=95 enter+the=29 entire=-48
environment=-30 environmental=-33 error=70 especially=-57 et=-50 etc=74 even=-90 even+more=-62 evening=48
event=116 event+.=39 event+that=-30 ever=-74 every=-76 every+day=-40 everyone=-37 everything=-57 exactly=-41
excellent=-32 exciting=-32 executed=-67 expect=34 expect+to=-76 expectations=-49 experience=-102
experience+in=-25 expires=-60 extension=35 extent=-40 extremely=-31 face=-38 facility=-34 fact=-38 family=-59
far=37 fast=-35 fax=-44 feature=-52 features=70 feedback=150 feedback+.=26 feel=-76 few=20 few+minutes=56
file=63 file+.=33 filing=-35 fill=80 final=84 finally=-118 finance=27 financial=-52 find=21 find+that=43
finding=-41 finding+a=-25 finish=78 finished=-37 first=-97 first+_=62 fit=-40 five=-27 fixed=-43 flexible=-60
flow+_=40 folder=-43 follow+up=82 following=80 following+information=36 food=-29 for=107 for+an=-57
for+free=34 for+his=-42 for+in=-27 for+me=44 for+more=39 for+my=-33 for+one=-33 for+that=25 for+the=-60
for+this=34 for+tomorrow=-35 for+us=51 for+you=-51 for+your=59 forget=54 form=-45 format=47 forth=32
forward=56 forward+.=-31 forward+_=-23 forward+me=25 forward+this=75 forward+to=-33 forward+with=40
forwarding=-56 forwarding+to=-68 found=-29 four=-24 free+shipping=-24 friend=-91 from=-65 from+a=50
from+all=-41 from+home=-32 from+this=-33 from+you=108 front=71 full=87 fun=28 further=98 further+.=65
future=-24 future+.=37 game=42 game+.=70 gathering=58 gave=-27 general=-49 get=43 get+a=79 get+all=-35
get+an=-29 get+free=43 get+home=-23 get+it=51 get+me=43 get+on=86 get+out=28 get+started=26 get+that=-82
get+this=-32 get+to=-134 get+together=128 get+you=-34 get+your=21 gets=-122 getting=-85 getting+_=-40
getting+in=-27 getting+together=35 give=109 give+_=-71 give+a=32 give+it=-30 give+me=174 give+my=32
give+the=-25 give+us=68 give+you=-69 give+your=37 given=-75 given+that=77 given+the=-70 given+to=-35
giving=-28 glad=63 glad+to=60 go=94 go+ahead=115 go+over=20 go+to=49 goal=-34 goals=-84 going=53 going+.=60
going+to=-56 golf=86 good=54 good+idea=-63 good+morning=-23 good+to=37 got+a=65 got+your=-59 government=26
great=-65 great+opportunity=-26 great+time=-33 greatly=62 ground=57 group+.=90 grow=-39 guess=-84 guide=-32
guys=91 guys+can=32 had=-92 had+_=-28 had+to=-55 handle=63 happy+_=-82 happy+collecting=-25 happy+to=131
has=-49 has+been=-33 have+_=57 have+_number=-57 have+a=49 have+an=-98 have+asked=-72 have+him=-26 have+it=-47
have+more=-25 have+on=-23 have+questions=-71 have+received=42 have+some=27 have+the=55 have+you=44 haven't=-83
having=-37 he=-89 he+said=24 head=28 health+insurance=-56 hearing=22 hearing+from=30 help=-63 help+_=-64
help+make=-32 help+me=-35 help+us=80 helpful=31 helpful+to=-34 her+.=37 her+to=-30 here=-42 here+.=53
here+_link=-19 here+and=-39 here+in=-34 here+is=-63 here+to=81 hesitate=46 hesitate+to=26 him=-49 him+i=-48
history=-34 hit=-55 hold=-50 home=-26 home+.=26 honor=-35 hope=37 hope+to=-46 hoping=-54 hotel=-70 hotel+_=-53
hours=-72 how+about=31 how+do=-64 how+much=-29 how+to=50 how+we=69 however=35 html=28 huge=-25 hungry=-44
hurry=33 i'd=94 i'd+be=56 i'd+like=-28 i'll=61 i'll+call=40 i'll+forward=-70 i'll+get=-62 i'll+see=81
i'll+send=-42 i'll+try=31 i'm+_=-35 i'm+going=-28 i'm+in=61 i'm+not=-64 i'm+still=41 i've=-86 i+_=-40 i+am=-39
i+believe=35 i+can't=-34 i+could=-34 i+couldn't=-34 i+did=-30 i+didn't=-36 i+do=47 i+don't=-49 i+get=86
i+had=-120 i+have=-108 i+haven't=-62 i+hope=52 i+know=64 i+left=-32 i+may=50 i+need=143 i+read=-53 i+sent=39
i+shall=87 i+should=-71 i+suggest=49 i+think=-26 i+thought=-53 i+want=19 i+wanted=72 i+was=34 i+will=-40
i+would=97 idea=-47 ideas=45 if=133 if+i=-39 if+it=-65 if+not=32 if+the=75 if+there's=30 if+they=59 if+this=68
if+you=-209 if+you'd=-67 if+you're=94 if+your=74 important=59 improve+our=23 in=30 in+.=-32 in+_=-61
in+_number=30 in+a=-39 in+any=-31 in+at=26 in+getting=40 in+mind=-52 in+on=-38 in+that=-32 in+to=-34
in+touch=69 inbox=-55 inbox+please=-57 included=-66 including=99 including+a=47 inconvenience=-28 index=112
indicate=43 indicate+that=41 individual=34 info=-93 information+.=-24 information+before=-30
information+please=41 information+to=79 information+we=42 information+you=-41 initial=-40 inside=-33
install=-29 installment=-29 instance=-52 instead=-32 insurance=-139 interest=20 interested=74 interested+in=50
internal=-44 internet=-35 into=-55 into+_=29 into+the=-64 into+your=25 introduce=-27 investigation=23
invitation=-40 invite=52 invite+you=37 involved=46 is=-72 is+.=26 is+all=-38 is+also=-28 is+for=-49
is+getting=-21 is+going=44 is+good=115 is+in=-47 is+it=-28 is+my=-32 is+not=116 is+now=-26 is+on=36 is+that=25
is+the=89 is+there=52 is+to=-28 is+very=31 is+why=-49 is+your=20 isn't=-45 issue=-60 issues=59 issues+_=49
issues+to=-33 it=-25 it's=-42 it's+_=-30 it+!=-40 it+again=-98 it+and=53 it+appears=-42 it+be=30
it+doesn't=-25 it+for=22 it+from=29 it+if=47 it+in=170 it+is=32 it+makes=-39 it+may=54 it+out=38
it+possible=30 it+so=-28 it+to=51 it+will=-53 it+with=-31 it+would=26 it+you=31 item=30 its+_=-28 jobs=-68
join=318 join+_=46 join+me=51 join+the=42 join+us=78 join+you=54 joining=42 joint=-28 jump=-34 just=-50
just+_=-36 just+a=47 just+click=-29 just+give=81 just+go=-45 just+looking=-36 just+need=53 just+reply=75
keep=47 keep+in=-57 keep+this=28 keep+your=-48 kick+_=49 kids=-48 kind=71 kind+of=28 know=156 know+.=27
know+about=35 know+and=28 know+how=49 know+i=-51 know+if=180 know+that=-66 know+when=-89 know+you=93
know+your=31 known=-44 laptop=63 large=40 last+_=31 last+year=-27 late=-76 later=-76 later+this=-30 latest=28
latest+_=27 law=23 lead=29 learn=59 learn+more=45 learned=-28 leave+me=41 leave+us=-36 leave+you=34 legal=-35
less=-37 let=37 let's=253 let's+discuss=38 let's+go=50 let+me=67 let+us=50 let+you=-53 lets+discuss=110
lets+get=61 lets+you=-104 letter=42 letter+to=27 level=55 life=-135 like+a=87 like+me=-42 like+the=26
like+this=-24 like+to=-97 like+you=58 likely=-26 line=-84 link=-22 link+above=41 link+below=-61 list=-36
list+.=-26 list+for=-48 list+to=60 listening=-52 listening+to=-52 live=-36 lives=-61 load=-22 log=87 log+in=29
log+into=85 login=84 long=-55 longer=-95 longer+want=29 look+at=70 look+forward=-100 look+like=-50 looking=-73
looking+for=-102 looking+forward=63 looking+to=-23 looks=82 looks+like=32 loop=-31 lose=-57 lost=-31 love=-19
love+.=-50 love+to=40 low=-29 lower=-49 made+it=37 mail+.=-89 mail+_=51 mail+i=41 mail+message=-54
mail+messages=-27 mail+to=-40 mailed=-29 make=-75 make+$=-24 make+.=-33 make+_=-36 make+any=64 make+it=-47
make+me=-30 make+sense=50 make+sure=75 make+the=33 make+this=-41 make+your=82 makes=-98 makes+sense=-54
man=-24 manage=82 manage+your=97 management=-44 manual=-26 many=-69 market=-78 marketing=36 marketing+_=40
markets=-41 married=-33 material=-26 materials=-37 may=35 may+_number=-36 may+be=-100 may+cause=-39
may+want=131 maybe+we=41 me=164 me+.=26 me+_=-62 me+_number=-109 me+a=192 me+an=33 me+anymore=-25 me+at=71
me+for=-36 me+from=41 me+get=-39 me+i=52 me+in=78 me+is=-31 me+know=257 me+on=109 me+tell=-58 me+that=-39
me+the=-29 me+this=-63 me+to=36 me+up=-35 me+what=71 me+when=56 me+with=41 me+your=25 media=-74 meet=363
meet+at=33 meet+in=46 meet+the=-38 meet+you=91 meeting=99 meeting+.=84 meeting+_=53 meeting+as=-33
meeting+at=44 meeting+to=59 meeting+tomorrow=-30 meeting+with=28 meeting+you=-58 meetings=46 meetings+.=-21
meetings+with=26 meets=-63 membership=-68 mess=28 message+is=46 messages=-45 messages+from=-59 met=-33
might+_=-30 mind=50 mind+that=-64 minute=59 minutes+a=-39 minutes+and=48 minutes+of=-23 minutes+to=38 miss=-27
mobile=-32 model=29 money=-96 month=57 months=-33 more=-49 more+_=60 more+about=-26 more+info=-29
more+messages=-34 more+than=-70 more+time=37 morning=34 most=-81 most+_=-23 most+of=-55 most+popular=36
move+forward=47 much=23 much+more=32 multiple+_=27 must=36 must+_=-27 my=-43 my+_=26 my+mail=33 myself=49
names=-57 national=-35 near=-28 need=185 need+an=57 need+for=-33 need+the=26 need+to=109 need+you=-33
need+your=57 needed=-37 needs=-24 needs+to=-57 new=-53 new+_=-20 new+features=82 news=25 next=121 next+_=62
next+_number=-46 next+two=-24 nice=69 nice+_=41 night=-60 no=-68 no+longer=-29 not=-59 not+.=-29 not+_=36
not+a=43 not+as=-25 not+be=20 not+discuss=-56 not+get=-30 not+going=30 not+have=-31 not+make=-24 not+reply=-30
not+sure=-22 not+to=-82 not+work=25 note=-64 note+i=-41 notice=-30 notification=-35 now+!=-35 now+.=124
now+_=-44 now+_link=89 now+and=91 now+if=-27 now+is=-21 now+play=-30 number=18 number+.=-45 number+_number=-42
number+and=33 number+of=31 numbers=28 of=-49 of+$=54 of+_=-57 of+a=-74 of+all=24 of+any=-39 of+business=-28
of+course=-40 of+free=-28 of+how=-36 of+it=-25 of+me=-41 of+next=-29 of+other=-60 of+our=87 of+that=29
of+the=-44 of+these=84 of+those=-59 of+to=-38 of+us=93 of+weeks=-26 of+you=22 of+your=-36 off=-99 off+your=25
offer+to=35 offer+you=-42 offered=-50 offering=-48 office=-19 office+on=31 ok=69 ok+to=-35 old=-47 on=79
on+_number=-29 on+a=-97 on+any=78 on+for=112 on+her=-34 on+his=53 on+how=75 on+it=37 on+may=-30 on+my=85
on+our=-34 on+that=45 on+these=-53 on+this=-49 on+vacation=-37 on+which=35 on+your=85 once=-78 once+you=39
one=-33 one+.=-59 one+and=-29 one+for=38 one+in=27 one+night=24 one+of=59 one+on=-54 ones=25 online=67
online+_=-21 only=-47 only+!=-52 open=144 open+for=39 open+the=47 operating=-31 operations=-48 opportunity=28
opportunity+to=-24 opt=32 opt+out=56 option=104 options+and=31 or=-19 or+_=80 or+_number=-25 or+an=-31
or+call=38 or+concerns=-47 or+just=-72 or+need=-80 or+not=-68 or+something=44 or+suggestions=-27 or+your=-35
order=81 other=-94 other+_=-34 other+than=24 others=32 our=70 our+_=-28 our+apologies=30 our+discussion=-33
our+email=-52 out+.=44 out+_=59 out+for=-32 out+i=52 out+of=-54 out+on=-31 out+the=-47 out+this=-44
outside+_=-29 outstanding=-49 over+to=41 owe=72 own=-41 pack=-62 page=131 page+and=50 paper=-25 part=39
part+of=83 participate=97 particular=-51 parties=75 party=76 pass=41 password=59 password+.=31 past=-41
paste=45 paste+the=59 payments=-31 people=-121 per+my=-45 perfect=-32 perfect+time=-28 performance=26
perhaps=72 perhaps+we=32 period=-37 person=68 phone=102 phone+call=38 photo=25 photos=92 pick+up=29 pizza=42
place=54 place+.=22 place+on=-49 plan+for=24 plan+to=-46 planned=28 plans=71 plant=-51 plant+_=-31 play=-30
play+!=-30 played=-29 please=502 please+.=52 please+_=130 please+_link=-27 please+add=-147 please+be=33
please+call=-76 please+check=28 please+click=-201 please+confirm=91 please+copy=63 please+don't=-46
please+email=-38 please+feel=-95 please+find=48 please+follow=-90 please+forward=75 please+get=67
please+give=26 please+go=-52 please+ignore=33 please+include=37 please+join=28 please+log=44 please+look=43
please+make=135 please+note=32 please+prepare=42 please+refer=42 please+review=31 please+save=35
please+send=74 please+tell=-49 please+try=-127 please+update=44 please+view=29 please+visit=-108 plus=-70
pm+_number=-42 pm+today=65 point=-116 pool=-66 popular=40 position=-106 possible=45 possible+.=74
possible+_=-29 possible+to=44 post=-98 posted=58 practice=-40 prefer=-49 prefer+not=-57 preferences=-52
premium=72 prepare=69 prepare+a=68 prepared=-66 present=62 presentation=26 presentation+that=35 pretty=-48
previous=-34 price=-78 prices=-47 pricing=64 prior=44 prior+to=63 privacy=27 private=-27 probably=-65
problem=47 problems=85 procedure=27 procedures=-41 process=59 producers=-27 product=34 production=36
products=-60 profile=-43 profit=-48 program=23 project=-49 projects=-34 promise=-27 properly=34 property=-31
provide=-30 provide+_=-31 provide+them=-58 provide+you=-40 provided=-124 provided+for=-22 provider=35
provides=-25 public=-57 publishing=-44 pulling=-31 purchase=47 purpose=-28 put=-48 put+together=-48
qualify=-59 qualify+for=-59 question=116 question+.=39 questions=-193 questions+about=-73 questions+or=-28
questions+please=-211 questions+regarding=-35 questions+you=-27 quick=68 quite=-47 quotes=-26 raised=-57
rate=-27 rates=25 re=38 reach=-39 reach+out=-69 reach+us=-48 reaching=-44 read=-36 read+on=-79 reading=-79
ready=-63 ready+to=-43 real=-92 really=24 reasonable=-49 reasons=-40 recall=-30 receipt=-28 receive=-37
receive+.=-32 receive+_=57 receive+our=32 receive+the=32 receive+these=-88 received=-77 receiving=-83
recently=-44 recommend=80 recommendation=31 recommendations=55 red=-30 red+_=-25 refer=42 refer+to=43
regarding+_=-79 regarding+a=49 regarding+the=32 registration=45 regular=27 regular+_=46 relationship=-71
relevant=29 remember=68 reminder=43 remove+you=-46 remove+yourself=-42 removed=-35 removed+from=-41 reply=-46
report=41 report+.=59 report+for=-22 reporting=-62 reports=61 representative=38 representative+.=32
requested=22 required=-41 requirements=-43 research=-33 reserve=68 reset=-29 resolution=26 resource=-25
resources=25 respect=36 respect+to=30 respond=90 respond+to=21 responsibility=-42 responsible=24
responsible+for=24 rest=-35 results=-37 results+.=-31 resume=35 retrieve=81 return=-19 return+to=-44
returns=57 review=98 review+.=-33 review+_=35 review+our=26 review+the=36 right+away=28 right+now=-62
right+person=47 rights=-39 risk=-85 road=68 road+_=76 role=60 rule=25 run=51 run+a=59 running=-55 safe=-45
safe+sender=-25 said+that=53 sale=-59 sale+of=-39 sales=28 save+!=-35 save+this=34 say=-52 says=-23 scale=-26
schedule=166 schedule+.=49 schedule+a=43 scheduled=-41 scheduled+for=-36 school=31 search=-38 search+_=-31
search+now=-34 season=44 second=73 second+_=-29 section+_number=35 see=36 see+_=-48 see+a=22 see+how=39
see+if=-102 see+me=47 see+my=36 see+the=37 see+what=30 see+you=-99 seeing=-58 seems=-34 select=83
select+the=81 selection=-34 sell=-47 seminar=-35 send=92 send+_=-24 send+an=-30 send+it=78 send+me=76
send+out=-49 send+the=-54 send+them=51 send+these=28 send+this=37 send+to=29 send+you=-107 sender+list=-25
sending=-58 sense=-43 sense+to=-35 sent+to=29 separate=-54 serious=-62 service=-53 service+please=33
services=-44 set=40 set+a=45 set+up=31 shall=87 shall+be=39 shall+call=31 share+a=-67 share+them=70
share+this=-38 sharing=44 she=-112 she+can=-58 ship=-53 shipping+!=-24 shop=43 short=-78 short+survey=-43
should+be=-56 should+discuss=52 should+give=-53 should+have=-33 should+i=-47 should+not=-32 should+we=43
should+you=76 show=-65 show+us=-28 shows=-28 sign=-41 similar=41 simply=93 since=-35 since+_=-22 since+i=27
sit=41 sit+down=30 site=71 site+.=-41 sites=-30 sleep=-41 slow=-41 small=-46 small+_=-51 so+let=27
so+please=-31 so+that=-55 so+you=-61 sold=-26 solution=-40 solutions=-38 some=37 some+more=-44 some+point=-24
something=58 something+that=37 somewhere=30 soon=20 soon+as=-65 sorry=-51 sources=64 spare=33 speak=122
speak+with=56 speakers=-41 special=-27 specific=54 specific+_=36 specifically+we=-25 spend=-30 spread=37
spreadsheet=31 stage=-28 stand=-76 start=89 started=25 starting=39 starting+to=-32 starts=-33 state=-28
statement=-34 stay+in=-33 steps=99 still=35 stock=46 stopped=-58 storage=-25 store=62 story=-39 strategy=56
stream=-36 student=-32 study=-30 stuff=24 stuff+.=-79 subject=-38 subject+to=-25 submit+a=29 subscribe=53
subscription=-78 such=-58 such+_=-54 such+a=30 suggest=163 suggest+that=58 suggestions=-38 sum=-57 summary=-28
super=98 super+_=67 supply=-24 supposed=44 supposed+to=44 sure=48 sure+we=25 survey=20 survey+.=-29
survey+_=32 surveys=24 switch=-53 system=-37 system+_=-26 systems=-28 table=38 tag=-40 take=122 take+_=-26
take+a=63 take+our=-24 taken=23 takes+a=25 taking=31 taking+the=41 talk=104 talk+about=47 talk+more=42
talk+to=105 talk+today=-62 talk+tomorrow=69 talk+with=-68 talked=-53 talked+to=-37 talking+to=32 target=-25
teams=46 tell=82 tell+_=170 tell+me=-103 tell+you=-58 testing=-63 tests=-34 text=41 th=31 th+.=-75
th+_number=31 th+at=38 than=-65 than+_=41 thank=-154 thank+you=-96 thanks=-95 thanks+for=-63 that=-54
that+_=-39 that+a=113 that+could=26 that+day=35 that+has=28 that+i=23 that+if=-138 that+is=-26 that+it=-40
that+may=28 that+might=-38 that+my=-34 that+our=-56 that+the=-69 that+there=-25 that+there's=39 that+we=150
that+will=24 that+would=-41 that+you=94 that+you're=-31 that+your=45 the=27 the+$=33 the+_number=43 the+app=34
the+approval=47 the+attached=103 the+attachment=-39 the+benefits=-29 the+best=-47 the+big=-35 the+board=50
the+call=54 the+circumstances=-29 the+contract=52 the+data=-49 the+days=-38 the+deal=-57 the+deals=26
the+end=64 the+event=42 the+file=25 the+final=69 the+financial=35 the+first=-31 the+following=86 the+form=-36
the+go=-25 the+insurance=31 the+internet=-48 the+issues=39 the+latest=28 the+letter=57 the+list=-27
the+marketing=-32 the+meeting=56 the+message=77 the+month=53 the+needs=23 the+new=-50 the+news=55 the+offer=75
the+office=-82 the+only=-27 the+opportunity=31 the+people=-29 the+perfect=-66 the+plane=31 the+position=-25
the+presentation=-24 the+price=-28 the+process=-26 the+project=61 the+proposal=23 the+report=36
the+request=-37 the+right=29 the+sale=-37 the+same=-63 the+section=27 the+state=-30 the+steps=41
the+support=-44 the+time=-33 the+top=-35 the+url=40 the+value=-31 the+week=27 the+world=-55 the+year=-42
their=-74 them=55 them+in=51 then+i=40 then+we=51 there=-51 there's=52 there's+a=-75 there's+anything=46
there+.=-37 there+are=-34 there+may=-26 therefore=27 these=23 these+_=-44 these+emails=-52 these+issues=35
these+messages=-60 these+reports=39 these+things=43 they=-202 they+have=-25 thing+_=37 thing+to=-30 things=22
things+.=28 things+that=25 think=49 think+.=33 think+it=-30 think+the=49 think+this=-51 think+we=99
think+your=-37 this+.=77 this+_=-21 this+_number=-82 this+afternoon=25 this+app=-67 this+in=-37
this+information=35 this+is=67 this+issue=32 this+link=-24 this+meeting=-71 this+might=-23 this+month=-35
this+morning=-65 this+new=43 this+note=-31 this+on=43 this+opportunity=-41 this+or=32 this+page=49
this+point=-23 this+special=-26 this+survey=25 this+to=-93 this+was=45 this+week=-41 this+weekend=90
this+will=-31 this+with=-71 this+year=-39 those+_=-40 though=-98 thought=-55 thought+about=-30
thought+that=-41 thoughts+about=-38 thoughts+on=60 three+of=44 through=-32 through+_=37 through+a=31
through+the=-62 throughout=-46 throughout+the=-45 ticket=37 time=63 time+.=68 time+?=32 time+_=73
time+_number=-24 time+for=84 time+if=32 time+of=-39 time+to=-78 times=-30 tips=-44 tips+and=-63 title=-57
to+.=-40 to+_=81 to+_address=-48 to+_link=154 to+_number=43 to+activate=-81 to+address=-40 to+arrange=29
to+ask=33 to+be=-116 to+begin=38 to+buy=-25 to+call=58 to+cancel=29 to+change=-93 to+check=-33 to+compare=44
to+complete=48 to+confirm=-53 to+contact=-127 to+cover=57 to+create=75 to+date=-41 to+deliver=-48
to+discuss=99 to+do=40 to+earn=-72 to+edit=44 to+email=-41 to+ensure=-48 to+enter=36 to+follow=21 to+give=-57
to+go=-54 to+have=-42 to+hear=36 to+hearing=19 to+help=-37 to+her=25 to+him=-44 to+hurry=67 to+introduce=-27
to+invite=25 to+join=64 to+keep=54 to+know=26 to+learn=40 to+leave=52 to+look=81 to+lower=-49 to+make=-64
to+manage=23 to+me=65 to+meet=144 to+meeting=-59 to+miss=-49 to+move=39 to+my=27 to+offer=-37 to+open=-25
to+opt=31 to+participate=115 to+pick=30 to+please=-125 to+put=47 to+rate=-65 to+read=35 to+reflect=-32
to+register=30 to+respond=99 to+retrieve=81 to+review=60 to+save=-52 to+say=-34 to+search=36 to+see=96
to+send=-131 to+share=-104 to+show=-25 to+sign=-70 to+sit=35 to+speak=122 to+stop=58 to+subscribe=20
to+take=-89 to+talk=88 to+tell=-39 to+thank=-52 to+the=-32 to+unsubscribe=-97 to+use=-84 to+verify=44
to+visit=42 to+wait=-35 to+what=-40 to+which=-36 to+win=-60 to+write=-28 to+you=-49 to+your=-80 today=75
today's=26 today+!=84 today+.=-33 today+?=-36 today+at=-39 today+so=-45 today+we=-36 together=86
together+.=-68 together+a=-42 together+and=36 together+with=29 told=-26 tomorrow+.=-67 tomorrow+?=49
tomorrow+morning=-34 tomorrow+on=51 tomorrow+to=28 tonight=162 tonight+?=30 tonight+is=51 too=63 too+.=73
took=-55 tools=-57 top=-101 topics=-35 touch=46 touch+.=55 touch+with=-57 track=29 training=-32 transport=45
travel=30 tried=-42 tried+to=-38 trip=-34 truly=-42 try=150 try+and=50 try+it=27 try+this=23 trying=-106
trying+to=-106 type=33 type+of=29 under=-41 under+the=-22 understand=36 unfortunately=-108 unfortunately+i=-73
unless=-39 unsubscribe=-131 unsubscribe+.=-41 until=-24 until+you=-37 up=34 up+!=45 up+.=33 up+_=51 up+a=58
up+and=85 up+at=38 up+for=38 up+in=-32 up+to=-39 up+with=48 upcoming=40 update=42 update+on=58 update+your=-29
updated=-95 updates=28 upgrade=26 upgrade+to=39 url=44 us=-24 us+_=87 us+_number=81 us+anytime=-61 us+at=-68
us+for=29 us+know=86 us+on=28 us+please=-159 us+so=49 us+to=-44 us+we'd=-34 us+with=28 use=76 use+this=31
use+your=68 used=-30 useful=56 useful+to=31 using=-45 usually=42 vacation=-52 valid=-30 vehicle=-59 verify=58
verify+your=33 very+_=-58 very+much=27 very+soon=-30 via=-46 via+_=51 video=-89 videos=-89 view+it=49
view+the=43 view+your=-26 visit=142 visit+_=128 visit+_link=139 visit+our=-78 visit+the=92 visit+with=56
visit+your=-106 voice=-36 volume=30 volumes=-37 wait=-44 wait+to=28 waiting=29 want=98 want+.=29 want+any=-34
want+me=23 want+to=-40 wanted=-40 was=-94 was+a=34 was+just=-25 was+wondering=78 way=-123 way+.=-44 way+to=-28
way+you=22 ways=-25 we=95 we'd+be=-34 we'd+like=-51 we'd+love=51 we'll=164 we'll+_=50 we'll+have=30
we'll+need=24 we're+going=-37 we've=-52 we+_=90 we+are=-50 we+believe=37 we+can=135 we+can't=-44 we+could=164
we+discussed=-30 we+do=28 we+get=-68 we+hope=-90 we+make=29 we+may=55 we+need=80 we+received=-42
we+schedule=62 we+shall=44 we+should=58 we+still=-41 we+want=-99 we+were=34 we+will=61 we+would=41 web=50
web+site=-33 week=53 week+.=77 week+?=19 week+and=-36 week+i=-27 week+if=41 week+of=-34 week+so=-24
week+with=34 weekend=63 weekend+?=25 weekend+to=-31 weekly=42 weeks=-92 weeks+.=45 weeks+ago=-25 weeks+and=-23
well=-84 well+.=-23 went+to=28 were=95 were+_=-40 what's=-124 what's+going=-33 what+_=-41 what+do=-42
what+i=28 what+is=147 what+time=-55 what+you=62 whatever=31 when+_=27 when+do=26 when+i'm=29 when+she=40
when+we=-33 where+i=32 where+the=33 where+you=51 whether=-67 which=-23 which+_=-27 which+may=-32 which+was=32
which+we=34 which+will=-31 while=-98 white=-60 who=-25 who+_=-23 who+are=-112 why=-20 why+_=-35 why+don't=93
why+i=-58 wife=41 will=-24 will+also=-42 will+be=-49 will+call=36 will+check=-41 will+discuss=92 will+have=46
will+like=25 will+make=-71 will+need=-50 will+send=-78 will+try=80 will+update=-31 will+you=153 win=-27
wish=-106 wish+to=-91 with=45 with+.=-29 with+_=-33 with+a=-64 with+her=47 with+him=102 with+my=-49
with+our=-87 with+respect=30 with+this=98 with+us=-35 with+you=35 with+your=34 within=40 within+_number=70
without+_=38 women=-34 won't+be=31 wonderful=-46 wondering=102 wondering+if=140 words=-46 work=51 work+_=33
work+at=-48 work+for=29 work+on=58 work+please=51 workers=42 working=-87 working+on=-52 working+together=29
works=173 works+for=89 world=-96 world+.=-36 worried=-34 worry=-70 worth=-48 would=159 would+appreciate=42
would+be=90 would+do=-42 would+get=-30 would+have=-48 would+like=107 would+love=49 would+make=-57
would+suggest=60 would+you=102 wouldn't=-43 wouldn't+be=-25 year=-113 year+.=-35 years=-52 yes=40
yesterday+.=28 yet+?=36 you=128 you'd+like=50 you'd+prefer=-55 you'll=-72 you'll+be=-26 you're=62 you're+_=53
you're+not=71 you've=-31 you+!=-35 you+?=-92 you+_=-57 you+_link=-22 you+a=27 you+about=38 you+always=35
you+an=63 you+and=133 you+are=158 you+available=78 you+be=22 you+because=-52 you+before=34 you+by=-30
you+can=-27 you+check=45 you+choose=60 you+click=34 you+come=47 you+continue=-44 you+could=32 you+decide=54
you+didn't=-29 you+do=-100 you+don't=-107 you+enjoy=-103 you+ever=82 you+find=-87 you+folks=24 you+for=-128
you+forward=68 you+from=-32 you+get=98 you+go=-93 you+guys=63 you+had=29 you+have=69 you+haven't=-29 you+in=36
you+join=43 you+just=42 you+like=-30 you+love=-69 you+may=108 you+mind=57 you+more=-64 you+must=102 you+of=-28
you+on=-75 you+please=68 you+regarding=-50 you+run=53 you+see=-40 you+send=21 you+set=49 you+should=124
you+stand=-59 you+still=135 you+the=-42 you+think=160 you+this=-38 you+to=70 you+today=-44 you+tomorrow=67
you+try=-63 you+two=38 you+were=35 you+when=47 you+will=47 you+wish=-79 you+with=-53 you+won't=84
you+would=-35 your=57 your+_=65 your+_number=53 your+address=-81 your+contacts=-81 your+current=27
your+device=51 your+email=-89 your+family=-50 your+feedback=-19 your+free=58 your+friends=-34 your+group=55
your+inbox=-63 your+life=-56 your+membership=-26 your+note=-27 your+office=40 your+options=36 your+order=58
your+personal=38 your+policy=40 your+profile=-37 your+registration=51 your+review=67 your+second=44
your+site=45 your+subscription=-78 your+thoughts=30 your+trial=-66 your+voice=28 your+wife=30 yours=39
yourself+from=-24
"""

BULK = """
!=336 $=228 %=284 ?=-80 _address=173 _bias=-214 _link=99 _number=297 absolutely=124 accept=63 access=64
account=124 accounts=-20 acquisition=22 act=100 action=-25 activate=-71 actual=23 ad=93 add=-75 added=-24
additional=36 address=67 addressed=-20 advance=-23 advantage=50 advise=28 affected=-31 after=-58 afternoon=-24
again=-88 age=67 agenda=-26 agent=64 agree=-23 agreement=-64 alert=27 all=98 allow=29 allowed=-24 already=-54
also=-41 always=40 am=142 amazing=55 among=-45 an=-57 analysis=-44 analysts=33 and=-108 announced=-27
announcement=53 another=-51 anyone=-110 anytime=30 anyway=-30 apologize=60 app=-61 appear=-31 appears=-26
applicable=-40 application=38 apply=-68 approach=69 approval=-29 approve=-51 approved=156 approximately=-31
apps=-21 are=99 around=44 as=-131 ask=26 asked=-26 aspects=55 assigned=-33 assist=29 assistance=46
associates=32 assume=-23 assured=45 at=-147 attached=-76 attend=-47 attention=33 attorney=24 attractive=30
audio=-25 author=-46 authorization=-41 automatically=52 availability=-31 await=72 award=31 awarded=38 aware=31
away=-49 awesome=53 baby=21 bank=63 banking=56 base=35 based=39 basis=-25 be=35 beautiful=46 because=63
become=53 becomes=-31 becoming=-42 beer=-78 before=66 begin=-67 behalf=34 behind=-25 being=-55 believe=54
below=88 benefit=36 best=216 beta=-20 better=-54 between=-42 billing=57 bit=-61 black=30 blank=68 block=-21
blue=50 body=126 bonus=88 book=-78 booked=28 booking=-25 books=-28 bottom=19 boundary=21 brand=126 broker=27
brought=25 browser=-22 build=47 building=30 business=315 businesses=23 but=-172 button=36 buy=51 by=91
called=-72 calls=-22 can't=-56 cap=33 capability=25 capacity=-59 capital=59 car=58 card=41 cards=60 career=33
carry=27 case=-62 cash=31 cause=-20 cell=-115 cellpadding=-33 cellspacing=-32 certain=22 change=-128
changed=-88 changes=-91 check=110 checked=-22 checking=-25 checks=54 children=60 choice=31 choose=30 claim=57
claims=38 cleaned=-50 click=452 clicking=-27 client=-31 close=-23 co=-24 code=-35 collected=20 collecting=22
collection=-37 college=-20 come=238 comes=-29 coming=-37 comment=-30 comments=-96 commercial=44 commission=50
common=-18 communication=59 communications=33 community=-45 companies=37 company=102 compare=22 compatible=22
competition=26 competitive=22 computer=49 concerned=27 concerns=-26 conference=-90 confidence=43
confidential=45 confidentiality=81 confirm=-60 confirmation=24 confirms=-20 conjunction=23 connect=-45
connection=-56 consideration=-26 contact=40 contacts=22 contain=-31 contents=-62 continue=-37 contracted=47
controls=21 convenience=-58 cool=-26 cooperation=39 copying=-36 corporate=-22 cost=56 couldn't=-45
countries=61 country=81 couple=-36 course=-52 coverage=23 create=28 created=-24 credit=170 critical=-23
current=66 curve=-29 cuts=24 daily=-78 data=56 database=21 date=-48 day=90 days=36 de=104 deal=18 deals=-50
debt=30 decision=65 default=-41 degree=-29 delayed=-29 delete=106 delivered=-68 delivery=-47 depending=23
deposit=36 deposited=35 description=-23 designed=20 desire=47 details=51 detected=-21 developed=35
development=-31 device=-42 devices=-35 didn't=-41 different=-27 difficult=-33 directly=-37 director=30
directory=-86 disclosure=-37 discuss=-101 discussed=-20 discussions=-26 distributed=-47 distribution=-24
do=117 document=-55 documents=28 does=-23 doesn't=-45 doing=-56 dollar=23 dollars=94 done=-17 down=-36
download=79 draw=29 dream=69 drive=30 driving=-25 drop=-29 dropped=-32 during=-85 earlier=-39 earliest=-29
early=-47 earn=39 easier=38 easily=64 easy=137 eat=-65 effect=-30 effective=-21 effectively=36 effort=-20
eliminate=29 else=-54 email=173 emailing=-28 emails=29 emerging=21 employed=28 employers=20 en=110 enable=39
enables=39 encourage=-23 end=-46 enhance=38 enough=-31 ensure=-37 enter=66 entered=32 entering=24 entitled=22
equipment=34 establish=23 estimate=-32 et=-52 etc=-94 even=20 ever=58 every=67 everyone=35 everyone's=27
everything=44 example=-61 exclusively=21 existing=-24 exit=72 expand=23 expansion=-59 expect=23 expense=-34
expenses=53 experience=46 explain=24 exposure=20 express=38 expressed=-28 extra=101 eye=-24 face=30 fact=-24
family=116 fans=-21 far=-73 fast=143 features=77 featuring=25 federal=33 fee=-21 fell=-38 figure=-25 file=-155
files=-88 fill=62 filled=25 final=-51 finally=85 finance=61 financial=67 find=69 finding=61 fire=22 first=-50
five=28 floor=-24 folder=-21 folks=-54 follow=49 following=46 font=19 food=-26 for=-111 forced=27 foreign=37
forever=21 forgot=-33 form=108 former=22 forward=66 forwarded=-100 found=70 four=-24 free=239 friend=82
friendly=-23 friends=87 from=-24 front=-27 fully=47 fun=19 fund=77 funds=59 further=-32 future=164 game=-22
generally=-22 generation=-48 gets=-45 getting=-33 girl=108 given=-54 global=-26 going=-88 gone=-24 good=96
government=23 great=76 greater=-33 ground=-18 group=-162 groups=-115 grow=23 growing=46 grown=36 growth=28
guaranteed=144 guess=-20 guidance=-25 had=-54 hand=21 handle=34 happen=-33 happy=49 hard=48 has=-114 have=-44
having=-59 he's=-64 head=43 health=23 hear=28 held=-26 help=70 helped=33 helpful=21 her=36 here=232
hesitate=32 high=70 highest=72 him=31 hit=-36 holidays=35 hope=-44 hopefully=-28 host=-52 hot=145 hotel=28
hour=30 hours=112 house=46 how=24 html=38 huge=173 humor=-27 hundreds=36 i=-249 i'd=-70 i'll=-99 i'm=-200
i've=-102 id=28 ideal=80 identify=-34 ie=-55 if=-143 ignore=-53 ii=30 images=-24 immediate=36 immediately=109
implemented=-24 important=262 improve=22 in=-52 inc=72 include=-22 included=88 includes=45 income=85
inconvenience=38 increase=138 increased=52 index=-32 individuals=45 industry=68 info=44 inform=28
information=129 infrastructure=-34 install=-74 installed=-59 instantly=17 instead=-59 instructions=105
insurance=54 intend=33 intended=-27 interest=17 interested=85 interesting=-49 international=35 internet=91
into=-23 introduce=46 inventory=29 invest=60 investment=81 investor=24 invitation=27 invited=-41 involve=-26
involved=41 involves=40 isn't=-79 issued=29 issues=-31 it=-65 its=-105 jobs=-63 join=-71 joke=23 just=108
keep=-28 keeping=36 know=-25 known=-31 knows=-42 large=-45 largest=55 last=-50 later=-30 law=-56 laws=44
lawyers=-32 leading=-31 learn=45 learned=31 led=-57 lenders=21 length=32 less=45 let=-39 let's=44 licensed=35
life=139 light=-22 likely=-24 limit=24 limited=49 line=93 lines=-77 link=81 links=-65 list=49 lists=-20
little=-35 live=61 load=-60 loan=49 location=-44 log=-115 login=-53 longer=38 looking=141 looks=-54 lose=87
loss=73 lots=22 love=62 low=104 machine=28 mail=122 mailing=40 mailings=122 maintain=39 major=99 majority=-38
make=117 makes=-40 making=31 managed=35 management=-53 managing=-27 manner=-41 many=48 market=39 marketing=177
married=40 master=-52 matches=-25 material=45 materials=40 matter=35 matters=45 maximum=29 may=68 maybe=-46
me=-24 mean=-48 meet=26 meeting=-123 members=-31 membership=99 men=201 messages=-64 methods=69 might=-83
mile=-27 million=152 mind=-35 minimum=44 minute=55 minutes=82 missing=-62 mistake=44 models=40 modified=-58
moment=-43 money=183 monitor=39 month=87 monthly=26 months=18 more=107 morning=-46 most=166 moves=-27 movie=84
much=67 multiple=-25 must=34 my=-80 myself=35 name=239 named=-31 natural=62 necessarily=-20 necessary=53
need=-45 needed=88 needs=41 network=-37 networks=-24 never=97 new=109 news=34 newsletter=68 next=44 nice=34
night=-27 no=100 non=-42 nor=-24 not=-67 note=-936 nothing=90 notice=-21 noticed=24 now=115 obligation=52
occurred=-25 of=-71 off=-101 offer=141 offered=22 offering=41 offers=149 office=70 often=-31 ok=-88 old=-134
on=-89 ones=-43 online=143 only=84 open=19 opens=-29 operating=-21 operations=-36 opinions=31 opportunities=42
opportunity=125 opt=82 options=-89 order=182 orders=43 other=-85 others=43 otherwise=-26 our=296 own=41
owner=-37 package=39 packages=-22 page=39 pages=24 paid=83 parking=-24 particular=-35 particularly=-42
partner=70 partnership=33 party=64 pass=-41 passed=34 password=24 pattern=32 pay=53 paying=155 payment=34
people=24 per=47 perhaps=-75 period=33 permission=22 person=75 personal=92 photo=-27 physical=23 pictures=89
place=36 places=44 plain=26 plan=-69 plans=-31 platform=48 play=67 please=45 pleased=25 pleasure=41 plug=-40
plus=102 pm=-49 point=-61 policy=-26 portion=-25 possibility=21 post=-94 posting=-83 posts=-30 pounds=-32
powerful=46 practice=-21 pre=-22 preferences=-56 premium=103 prepare=21 prepared=43 present=48 presented=20
pretty=-42 prevent=-27 price=55 prior=-33 priority=-38 probably=-47 problem=-134 process=61 product=104
products=67 professional=98 profit=45 program=112 programs=31 project=19 promote=29 property=32 proposed=-22
proud=34 provide=61 providing=-43 public=-58 published=-24 purchased=40 purchasing=39 purpose=19 pursue=-23
put=32 qualify=50 quality=35 quantity=25 question=-60 questions=-28 quick=26 quicker=43 quickly=-21 quit=-31
quite=-29 quot=-22 quote=34 raise=-36 ran=-22 range=32 rate=67 rates=191 rather=-34 ratio=47 re=-686 reach=78
reading=-21 ready=182 real=155 reason=-70 reasonable=-32 recall=-31 receive=252 receiving=44 recently=53
record=37 records=42 recruiting=23 red=-23 references=-39 reflect=24 regards=45 relationship=59 relative=-30
release=-49 released=-46 relevant=22 reliable=27 reliance=-24 remember=34 reminder=-49 removal=41 remove=328
removed=296 rent=-25 reply=201 report=-63 reported=-36 reporting=-40 reports=-47 represent=30 representing=-28
request=-53 requested=-26 requests=-32 required=82 requires=-28 resend=-30 reset=24 resident=25 resolution=-21
resources=37 response=31 responses=-23 rest=-49 restricted=-23 result=48 results=27 retrieve=-31
retrieving=-44 return=28 review=-52 reviews=22 right=34 rights=-24 risk=58 room=-81 rules=-34 run=-105
running=-51 safe=107 said=-66 sales=60 same=-90 save=38 saved=32 savings=26 say=-68 saying=23 says=-46
scale=-22 school=43 screen=33 seconds=-21 secret=174 sector=26 see=71 seeking=34 seem=-61 seems=-111 seen=65
select=24 selected=48 sell=-24 selling=24 send=145 sender=-32 sending=78 sends=21 senior=-48 sense=-42 sent=42
serious=33 server=-94 servers=-21 service=108 session=-28 set=-82 setting=-30 setup=-27 several=30 share=34
sharing=38 she=-25 ship=35 short=45 shortly=37 should=-48 show=56 shown=-27 side=25 sign=-21 signed=68
signing=-29 similar=-18 simple=100 simply=121 since=-86 sincerely=211 single=-21 site=173 sites=94
situation=67 six=-63 size=96 skills=44 sleep=51 slightly=-64 small=22 snapshot=21 so=-119 software=-100
solely=-27 solution=-104 solutions=42 some=-43 someone=-74 something=-138 sometimes=26 somewhere=-23 soon=72
sorry=-62 sort=-19 space=-35 speak=-29 speaking=-30 special=86 specific=-30 specifically=-28 sponsor=-126
spot=-23 standard=-62 standards=-35 starting=-77 state=42 stated=23 status=-64 step=23 steps=23 still=-52
stock=36 stop=-58 story=-24 stream=22 strictly=27 structure=-27 study=30 stuff=-73 submit=21 submitted=37
subscribe=58 subscriber=22 subscription=22 success=25 successful=59 successfully=-78 such=-21 suggest=-56
suggested=-40 suggestions=-37 sum=41 summary=-35 super=70 supplement=24 support=-18 sure=-87 suspended=23
sweet=31 switch=-21 systems=-30 table=-41 tag=-74 take=47 talk=31 talking=-31 targeted=37 technical=-43
technologies=-40 technology=59 telephone=40 tell=58 tells=-40 ten=20 term=27 test=-40 tests=25 text=-53 th=-91
than=61 thank=113 thanks=-49 that=-114 that's=-101 the=-131 their=-42 them=-122 then=-52 there=-153
there's=-48 therefore=-24 these=91 they=-45 they're=-48 things=-70 think=-34 thinking=42 those=-62 though=-50
thought=-18 thousand=23 thousands=107 threat=-28 three=26 through=-60 ticket=26 tickets=28 tight=21 time=107
timely=-37 times=-50 tips=29 title=18 to=-64 together=-91 toll=86 tomorrow=-30 too=64 tool=-21 tools=-22
top=103 total=60 towards=22 track=52 traffic=44 training=74 transaction=70 transactions=31 transfer=67
transferred=30 travel=38 trial=62 tried=20 true=117 truly=29 trust=32 try=-48 trying=-75 type=45 ultimate=72
unable=-37 under=66 understand=-40 understanding=-36 unique=75 unit=22 units=20 unsubscribe=169 until=-106
up=37 update=-89 updated=-51 updates=-46 upgrade=-25 upgraded=-36 upside=37 url=-19 us=129 use=-160 useful=-42
user=-115 uses=-24 using=-54 usually=-42 valuable=39 value=53 valued=37 version=-52 versions=-42 very=58
via=-44 video=116 videos=43 view=31 visit=84 voice=47 volume=-32 wait=35 waiting=48 want=162 wanted=68
wants=-30 warning=-83 wasn't=-25 watch=75 ways=-37 we=32 weather=-26 web=89 website=126 week=32 week's=-34
weekend=-88 weekly=-24 weeks=89 well=-24 went=-39 were=-133 what=-100 what's=-58 when=-62 where=-51 which=-108
while=-54 who=59 width=22 wife=48 will=159 willing=49 winning=23 wish=87 with=-17 within=157 without=49
women=190 won=30 word=28 works=-26 world=35 world's=38 worldwide=65 worse=-42 worth=-30 would=-69 write=41
writes=-37 writing=-49 wrong=-54 wrote=-49 year=36 years=78 yes=-72 yet=-107 you=55 you'll=-57 you're=83
you've=26 young=-27 your=224 yours=111 yourself=155
"""

ANSWERED = """
_bias=-387 bulk=-94 cc=13 greeted=-4 length=-49 question=36 recipients=-32 reply=33 request=49 to=99
unnamed=-112
"""
