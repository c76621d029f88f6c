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
agents ages ago agree agreed agreement agreements agrees ahead aid aim ain't air airline alcohol alert alerts
all allow allowed allowing allows almost alone along already also alternative alternatives although always am
amazing amended among amount amounts an analysis analyst analysts and anniversary announce announced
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
carefully carrier carry case cases cash catch category cause caused causing cell central cents century certain
certainly chain challenges chance chances change changed changes changing channel channels charge charged
charges chart chat check checked checking checks chief children choice choices choose circumstances cities
civil claim claims clarify class classic clean cleaned clear cleared clearly click clicking client clients
close closed closely closer closing code coffee cold collateral collect collected collecting collection
college column combine combined come comes comfortable coming comment comments commercial commercially
commission commit commitment committed commodity common communicate communication communications communities
community companies company company's compare compared comparison compatible compensation compete competing
competition competitive competitors complete completed completely completing completion compliance complicated
components comprehensive computer computers concept concepts concern concerned concerning concerns condition
conditions conduct conference confidence confident confidential confidentiality confirm confirmation confirmed
confirming confirms conflict confused confusion congestion conjunction connect connected connection
connections consider considerable consideration considered considering consistent constitute consultant
consulting consumers contact contacted contacting contacts contain contained containing contains content
contents continue continued continues continuing contract contracted contracts contribute control controls
convenience convenient conversation conversations convert cool cooperation copied copies copy copying core
corporate correct corrected correctly corresponding cost costs could couldn't count counting countries country
couple course court courtesy cover coverage covered covering covers crap create created creating credit
credits crisis criteria critical cross currency current currently curve curves customer customers cut cuts
daily dangerous data database date dated dates day days deadline deal dealing deals debt decade decide decided
decides decision decisions declared decline deep default defer define defined definitely definition degree
delay delayed delete deleted deleting deliver delivered delivering delivery demand depending depends deposit
deposited depth derived described description descriptions deserve design designated designed desire desired
desk desktop destination destinations detail detailed details detected determination determine determined
develop developed developing development device devices dial did didn't differ difference different difficult
difficulties difficulty digit direct direction directions directly director directory disaster disclose
disclosure discount discounts discover discuss discussed discussing discussion discussions displayed
displaying dispute dissemination distance distribute distributed distribution divided do docs document
documentation documents does doesn't dog doing dollar dollars domain domestic don't donation done double down
download downloading draw drawing drawn dream drink drinking drive driver driving drop dropped due during
duties each earlier earliest early earn earnings easier easily easy eat economic economy edit effect effective
effectively efficient effort efforts eight either elections electrical electronic eligible eliminate else
email emailing emails emergency emerging employed employee employees employers employment enable enables
encounter encourage end ended ending enhance enhanced enjoy enjoyed enough ensure enter entered entering
enterprise entertainment entire entirely entities entitled entity entry envelope environment environmental
equal equipment equivalent error especially establish established estimate estimates et etc evaluation even
evening event events ever every everyday everyone everyone's everything evidence exact exactly example
examples exceed excellent except exception excess excited exciting exclusively execute executed execution
exist existing exit expand expansion expect expectations expected expecting expense expenses experience
experienced experiencing expert expertise experts expiration expires explain explained explaining explore
exposure express expressed ext extend extended extension extensive extent external extra extremely eye eyes
face faces facilities facility facing fact fail failed failure fairly fall familiar families family fans
fantastic far fast favor favorite fax feature features featuring federal fee feedback feel feeling feels fees
fell fellow felt few field fields fight figure file filed files filing fill filled filling final finally
finance financial financing find finding fine finish finished fire firm firms first fit five fix fixed flat
flexibility flexible flight floor flow fly focus focused folder folders folks follow followed following
follows food for force forced foreign forever forget forgot form formal formally format formats former
formerly forms forth forward forwarded forwarding forwards found four free frequently fresh friend friendly
friends from front fuel full fully fun function functions fund funding funds funny further future gain game
games gather gathering gave general generally generate generated generating generation get gets getting gift
girl give given gives giving glad global go goal goals goes going golf gone good got gotten governing
government grab great greater greatest greatly ground group groups grow growing grown growth guaranteed
guarantees guess guidance guide guy guys had half hand handle handled handling hands handy hang happen
happened happening happens happy hard harder hardware has hasn't hate have haven't having he he's head heading
heads health healthy hear heard hearing heart heavily held help helped helpful helping helps her here here's
herein hesitate high higher highest highlighted him himself hire hired hiring his historical history hit
hitting hold holding hole holidays home honest honor honored hope hopefully hopes hoping host hosting hot
hotel hotels hour hours house how however huge humor hundreds hungry hurry hurt i i'd i'll i'm i've icon id
idea ideal ideas identified identify identifying ie if ignore image images imagine immediate immediately
immigration impact impacts implement implementation implemented implementing importance important impossible
impressed improve improvement improvements in inbox inc incident include included includes including inclusive
income incomplete inconvenience incorporate incorrect increase increased increases increasing incur
independence independent index indicate indicated individual individuals industrial industries industry
influence info inform information informational informed infrastructure initial initially inline input
inquiries insert inside insight install installation installed installing installment instance instant
instantly instead instructed instruction instructions instruments insurance insure integrate integrated
integration integrity intellectual intelligence intend intended intent intention interest interested
interesting interests interface internal internally international internet interruption intervention interview
into introduce introduction inventory invest invested investigation investigations investment investments
investor investors invitation invitations invite invited invoice involve involved involvement involves
involving is island isn't issue issued issues it it's item items its itself job jobs join joined joining joint
joke journey judge jump just keep keeping keeps kept key kick kids killed kind knew know knowledge known knows
lack laid land language laptop large larger largest last lasting late later latest launch law laws lawyer
lawyers lead leader leaders leading learn learned learning lease least leave leaving led left legal legally
legislation lenders length less let let's lets letter letters letting level levels liability license licensed
licenses life lifestyle lift light like likely limit limited limits line lines link links liquid liquidity
list listed listen listening listing lists literally little live lives load loan local locate located location
locations log logging login long longer look looking looks loop lose loss lost lot lots love loved low lower
luck machine made mail mailbox mailed mailing mailings mails main maintain maintained maintenance major
majority make makes making man manage managed management managers managing manner manual manually many margin
marked market marketers marketing marketplace markets married massive master match matches matching material
materials matter matters maximize maximum may maybe me mean meaning means meant meantime measures mechanism
media meet meeting meetings meets member members membership memories memory men mention mentioned menu merger
mess message messages met meter method methods mid middle might mile miles million mind mine minimum minute
minutes miss missed missing mistake mix mixed mobile mode model models modem modified modify moment moments
money monitor monitoring monitors month monthly months more morning most mother move moved moves movie moving
much multiple must my myself name named names nation national natural nature near nearly necessarily necessary
need needed needs negative negotiate negotiating nervous network networks never new news newsletter next nice
night nightly nights no nominate nominated non none noon nor normal normally not note noted notes nothing
notice noticed notification notified notify now number numbers numerous objective objectives obligation
obligations obtain obtained obtaining occur occurred of off offer offered offering offers office officer
officers offices official officially officials offline often ok okay old older on once one ones ongoing online
only onto open opened opening opens operate operating operation operations opinion opinions opportunities
opportunity opt option options or order orders organization organizations organized original originally other
others otherwise ought our ourselves out outlined outside outstanding over overall owe owed own owned owner
ownership owns pace pack package packages page pages paid pain panel paper paperwork parameters parents
parking part participants participate participating participation particular particularly particulars parties
partner partners partnership parts party pass passed password passwords past paste path pattern pay paying
payment payments peak penalties pending people per percent perception perfect perform performance performed
perhaps period periodically permission permit permits person personal personally persons perspective phase
phone phones photo photos physical pick pics picture pictures piece pilot pink pizza place placed places plain
plan plane planned planning plans plant plants platform play played player players playing please pleased
pleasure pledge plenty plug plus pm point points policies policy political pool popular portfolio portion
position positions positive possibilities possibility possible possibly post posted posting posts potential
pounds powerful practice practices pre prefer preferences preferred preliminary premier premium preparation
prepare prepared preparing presence present presentation presentations presented presenting preserve press
pressure pretty prevent previous previously price prices pricing primary principal print printed printer
printing prior priority privacy private privilege privileged probably problem problems procedure procedures
proceed process processes processing procurement produce produced producers product production products
professional profile profit profits program programs progress prohibited project projects promise promised
promises promote proper properly property proposal proposals propose proposed protect protected protection
proud prove provide provided provider providers provides providing provisions public published publishing pull
pulled pulling purchase purchased purchases purchasing purpose purposes pursue push put putting qualified
qualify quality quantities quantity quarter quarterly question questionnaire questions quick quicker quickly
quit quite quote quotes raise raised ran range rate rates rather rating ratio re reach reached reaching
reaction read reader reading ready real reality realize realized really reason reasonable reasons recall
receipt receivable receive received receiving recent recently reception recipient recognize recommend
recommendation recommendations recommended record recorded recording records recovery recruiting red reduce
reduced reducing refer reference references reflect refund regard regarding regardless regards region register
registration regular regulatory related relating relationship relationships relative relay release released
releases relevant reliability reliable reliance relief remain remaining remains remember reminder reminds
removal remove removed rent rep repairs repay replace replacement reply report reported reporting reports
represent representative representatives representing represents reputation request requested requesting
requests require required requirement requirements requires research resend reserve reserved reset resident
resolution resolve resolved resource resources respect respond responded responding response responses
responsibility responsible rest restore restored restricted restrictions result resulted resulting results
resume retail retain retention retrieve retrieving return returned returns revenue review reviewed reviews
revision revisions reward right rights rise risk risks road role roll rolled room rough round route rule rules
run running runs safe safety said sale sales same sample satisfied save saved saving savings saw say saying
says scale scenarios schedule scheduled scheduling school score screen scroll search season second seconds
secret section sector secure secured security see seeing seek seeking seem seemed seems seen select selected
selection self sell selling seminar send sender sending sends senior sense sent sentence separate separately
separation series serious serve served server servers serves service services serving session sessions set
sets setting settings settle settlement setup several severe shall share shared shareholder shares sharing she
sheet ship shipped shipping shirt shop shopping short shortly shot should show showing shown shows shut
shutdown side sides sign signature signed significant signing similar simple simply since sincerely single sit
site sites situation situations six size skills sleep slight slightly slow small smart snapshot so software
sold sole solely solution solutions some somebody someone something sometime sometimes somewhat somewhere soon
sooner sorry sort sorted sound sounds source sources space spare speak speaker speakers speaking special
specials specific specifically speech speed spend spending spent split sponsor spot spread spreads spreadsheet
staff stage stand standard standards start started starting starts startup state stated statement statements
stating stations status stay staying step steps still stock stop stopped stops storage store story straight
strategy stream strictly strikes strong strongly structure structures stuck student students study stuff style
sub subject submission submit submitted submitting subscribe subscriber subscription substantial substitute
succeed success successful successfully such sufficient suggest suggested suggestion suggestions suggests sum
summary summer super supplement supplied supplies supply support supported supporting supposed sure surprised
surrounding survey surveys survive suspended suspicious swap sweet switch switched system systems tab table
tag take taken takes taking talk talked talking talks tank target targeted targeting task tasks tax taxes team
teams technical techniques technologies technology telecommunications telephone telephony tell tells temporary
ten term terminate terms terrorist test tested testing tests text than thank thanks that that's the their them
then there there's therefore these they they're thing things think thinking thinks third this those though
thought thoughts thousand thousands threat threats three through throughout thru thus ticket tickets tight
till time timely times timing tips title to today today's together told toll tomorrow tonight too took tool
tools top topic topics total touch tough toward towards town track tracking traded trades tradition traffic
training transaction transactions transfer transferred transferring transition transmission transport travel
traveling treat treated tremendous trend trial tried trigger trip trouble true truly trust try trying tuned
turn turned turns twice two type types typically ultimate unable under underlying understand understanding
understands unfortunately unique unit units unless unlimited unsubscribe until up upcoming update updated
updates upgrade upgraded upon upside upstream urgency url us use used useful user uses using usual usually
utilize vacation valid valuable value valued values variety various varying vehicle venture verify version
versions very via vice video videos view viewed viewing views violation virus viruses vision visit visiting
voice volume volumes volunteers vote wait waiting wake walk want wanted wanting wants warm warning was wasn't
waste watch water way ways we we'd we'll we're we've weak wear weather web website week week's weekend weekly
weeks well went were western what what's whatever when whenever where whether which while white who whole whom
why wide width wife will willing win window winner winning wish with within without woman women won won't
wonderful wondering word words work worked workers working works world world's worldwide worried worries worry
worse worth worthwhile would wouldn't write writes writing written wrong wrote year year's years yes yesterday
yet you you'd you'll you're you've young your yours yourself zero zone
"""

REQUEST = """
!+hurry=-28 $+$=62 $+_number=-97 %=-30 %+of=38 %+off=-45 ?=136 ?+.=314 ^+_=-33 ^+a=-175 ^+after=42 ^+also=90
^+although=20 ^+and=-106 ^+apply=102 ^+are=26 ^+as=-56 ^+attached=-42 ^+before=-58 ^+by=-41 ^+can=142
^+check=172 ^+click=-23 ^+could=149 ^+did=161 ^+do=42 ^+does=-44 ^+don't=62 ^+feel=24 ^+final=-24
^+finally=-36 ^+for=125 ^+give=34 ^+go=94 ^+good=-76 ^+guys=59 ^+have=76 ^+he=-41 ^+here=-56 ^+how=-128
^+however=-48 ^+i=-45 ^+i'd=31 ^+i'll=-29 ^+i'm=-33 ^+i've=-45 ^+if=-67 ^+in=-114 ^+it=-71 ^+keep=41
^+last=-53 ^+learn=33 ^+let=84 ^+let's=208 ^+lets=61 ^+look=-62 ^+looking=-60 ^+looks=46 ^+maybe=36 ^+me=-49
^+my=-48 ^+need=30 ^+note=28 ^+now=-32 ^+one=-67 ^+or=36 ^+our=-45 ^+perhaps=75 ^+please=323 ^+remember=108
^+search=-32 ^+send=54 ^+she=-71 ^+shop=99 ^+should=120 ^+so=-77 ^+sorry=-83 ^+specifically=-26 ^+sure=-39
^+tell=95 ^+thank=-40 ^+thanks=-84 ^+that=-124 ^+the=-234 ^+then=-34 ^+there=-49 ^+these=-45 ^+they=-27
^+this=-157 ^+to=210 ^+today=-62 ^+try=89 ^+unfortunately=-83 ^+use=143 ^+we'll=27 ^+we're=-47 ^+when=27
^+where=-81 ^+whether=-58 ^+who=89 ^+will=63 ^+with=-49 ^+would=116 ^+yes=32 ^+you=23 ^+your=-87 _=29 _+!=-34
_+?=33 _+_=-56 _+_address=-22 _+_link=-56 _+_number=-61 _+a=-119 _+about=36 _+account=27 _+address=25 _+am=46
_+an=-30 _+and=-52 _+any=44 _+app=-54 _+are=30 _+around=-66 _+as=103 _+asked=26 _+at=-101 _+be=32 _+before=44
_+better=36 _+between=-25 _+board=22 _+brief=60 _+business=83 _+but=-122 _+by=-92 _+call=-48 _+called=-45
_+code=79 _+commercial=-67 _+company=-57 _+control=32 _+could=-83 _+credit=-27 _+daily=55 _+data=21 _+date=38
_+development=-53 _+did=-107 _+discussion=26 _+do=58 _+email=52 _+employees=-26 _+even=-35 _+evening=68
_+folder=-45 _+from=74 _+get=54 _+gets=-43 _+give=-42 _+go=104 _+had=-37 _+has=46 _+here=-30 _+hotel=-36
_+house=25 _+i=38 _+i'm=92 _+in=-44 _+index=69 _+insurance=-71 _+interview=50 _+into=-55 _+is=37 _+it=82
_+just=70 _+last=74 _+later=-39 _+line=-57 _+list=-26 _+marketing=26 _+may=-24 _+meeting=44 _+morning=114
_+my=20 _+need=-51 _+new=-35 _+night=54 _+not=35 _+notes=-36 _+now=31 _+numbers=23 _+of=-25 _+on=56
_+operations=-34 _+or=-93 _+over=-30 _+party=99 _+payment=-25 _+plant=-48 _+please=76 _+points=-34
_+policy=-42 _+pool=-41 _+premium=34 _+problem=21 _+product=52 _+purchase=-26 _+re=-22 _+regarding=40
_+reports=37 _+review=30 _+right=42 _+search=-31 _+send=47 _+session=-39 _+she=-37 _+short=26 _+should=-76
_+simply=29 _+since=32 _+sounds=35 _+stock=47 _+support=80 _+sure=-43 _+system=-30 _+take=30 _+then=97
_+these=-35 _+things=-34 _+this=70 _+time=-49 _+today=124 _+tonight=19 _+took=-30 _+transmission=38 _+use=-37
_+value=59 _+version=-50 _+via=-67 _+want=-45 _+we=-30 _+we'll=51 _+week=-37 _+when=57 _+will=-108 _+win=-31
_+with=-72 _+without=79 _+work=-30 _+would=53 _+yet=-33 _+you=-30 _+your=-99 _address=-45 _address+.=-36
_bias=-205 _link+.=-90 _link+to=101 _number+!=29 _number+%=-30 _number+?=-23 _number+_=-32 _number+_number=62
_number+am=129 _number+and=74 _number+at=-33 _number+but=60 _number+days=16 _number+for=-49 _number+free=-51
_number+i=-43 _number+if=-79 _number+in=26 _number+is=-33 _number+months=-39 _number+off=37 _number+or=86
_number+people=68 _number+that=-29 _number+with=22 _number+year=-34 _number+you=-69 a+_=-56 a+_number=21
a+bit=-71 a+call=127 a+chance=85 a+check=27 a+deal=32 a+difference=-78 a+discussion=104 a+few=49 a+follow=-29
a+free=-46 a+friend=-55 a+good=-28 a+great=-88 a+list=69 a+look=55 a+meeting=54 a+minute=67 a+month=-36
a+note=-43 a+number=69 a+problem=21 a+question=104 a+reminder=58 a+small=-27 a+super=36 a+time=-31 a+very=-27
a+week=-54 a+while=-52 a+wonderful=-42 able=-28 able+to=-28 about=66 about+.=-36 about+_=101 about+a=-36
about+how=82 about+it=32 about+that=57 about+this=34 about+your=-48 above=68 access=-59 access+.=-36
access+to=37 accommodate=54 according=27 according+to=27 account=35 account+information=-28 account+please=-21
act+!=25 act+now=-21 activate+your=-44 active=-57 actually=-76 add+_=-27 add+_address=-62 add+to=-60
add+us=-63 addition+to=-18 address+.=25 address+?=59 address+and=52 address+book=-141 address+by=55
address+so=-48 addresses=-40 advice=-30 after=67 after+the=-40 after+work=22 after+you=127 again=-49
again+.=34 against=-29 ago=-48 agreement=-80 agreements=-33 ahead=92 ahead+.=-25 ahead+and=73 ain't=-27
air=-38 all=-83 all+_=-36 all+email=-34 all+of=-24 all+the=-32 all+these=64 all+your=-34 allow=-45 almost=-33
along=46 already=-67 already+have=-27 also+i=-35 also+please=69 alternative=-31 always=-84 always+get=-34
am=81 am+_=78 am+_number=107 am+available=-27 am+going=-63 am+still=-46 am+sure=25 amount=-31 an=72 an+_=-85
an+update=30 analyst=-62 and+_number=-83 and+address=-70 and+advice=-64 and+associated=-29 and+discuss=34
and+email=94 and+find=34 and+get=138 and+give=64 and+happy=-24 and+have=72 and+i'll=47 and+i'm=-27 and+if=51
and+install=-36 and+it=-57 and+let=82 and+love=-28 and+me=-40 and+my=-29 and+need=-36 and+one=34 and+or=-31
and+password=87 and+running=-44 and+save=43 and+see=27 and+she=46 and+should=-45 and+start=28 and+take=49
and+tell=67 and+the=-53 and+thought=-28 and+tomorrow=-41 and+try=28 and+want=-96 and+we=-79 and+we'll=89
and+were=-24 and+what=-41 and+your=-38 annual=-48 another=-75 another+_=-52 answer=-101 any=118 any+_=-76
any+chance=26 any+further=88 any+help=54 any+more=-45 any+of=-61 any+problems=58 any+questions=-168
any+time=125 anymore=-24 anymore+just=-24 anything=49 anytime=-110 apologies=63 apologies+for=36 app+store=53
appear=-39 appears=-46 application=31 application+and=-56 apply=33 appointment=-66 appreciate=110
appreciate+it=24 appreciate+your=54 appreciated=35 appreciated+.=35 approach=-27 appropriate=71 approval=-50
approve=40 apps=41 are=-90 are+all=55 are+available=84 are+discussing=31 are+doing=25 are+getting=-57
are+going=46 are+in=89 are+looking=-58 are+not=-33 are+now=-35 are+on=-36 are+out=-32 are+still=-52
are+supposed=31 are+trying=-49 are+you=161 areas=-32 around=-49 around+_number=40 arrange=62 arrange+a=60
arrive=36 articles=26 as=-34 as+a=-69 as+i=39 as+it=71 as+many=-29 as+much=-51 as+of=-42 as+part=53
as+possible=78 as+the=-35 as+we=-68 as+you=-87 as+your=26 ask=125 ask+_=40 ask+for=35 asked=-37 asset=83
assignment=-46 assistance=-77 associated=-29 assume=27 assume+that=55 assuming=-24 at=123 at+_=-53
at+_number=115 at+any=43 at+it=40 at+least=-41 at+my=32 at+some=-22 at+this=-27 at+your=100 attached=-42
attached+_=46 attached+is=-85 attachment=-36 attachment+.=-39 attachments=25 attend=67 attend+.=49
attend+the=33 attending=37 attention=-41 attractive=-46 available+?=-67 available+_=89 available+and=-29
available+for=27 available+on=-25 available+to=69 avoid=-45 avoid+any=-29 aware=-38 aware+of=-32 away=109
awesome=-23 baby=-28 back+_=35 back+and=63 back+in=77 back+to=76 back+with=-144 balance=-52 bank=-26 bar=87
base=49 based=-33 based+on=-40 basis=-73 be=110 be+_=-76 be+a=-80 be+able=-27 be+as=37 be+at=33
be+available=-33 be+glad=32 be+great=51 be+happy=67 be+helpful=55 be+in=-57 be+included=-62 be+on=-22
be+one=-35 be+possible=42 be+removed=-41 be+sending=-44 be+sure=79 be+the=-57 be+there=44 be+up=34
be+useful=40 because=-45 because+i=-25 becoming=18 been=-132 been+_=-44 beer=38 before=72 before+_number=25
before+the=73 begin=81 behind=-31 being=-66 believe+that=-43 believe+we=80 below+.=60 below+to=-84 benefit=29
benefits=-36 best+_=-22 best+for=61 best+to=47 bet=-26 better+for=-41 between+now=39 big+_=19 biggest=50
billing=44 bills=35 bit=-69 board=35 bonus=-49 book+.=-50 book+and=-38 both+of=28 break+the=-66 brief=23
bring=-80 brings=29 broker=-33 browser+.=24 budget=-45 budget+.=-52 business=-24 business+.=-38 business+_=-33
busy=76 but=-99 but+i=-47 but+i'm=-23 but+if=92 but+it=-43 but+the=30 but+we=57 but+you=-30 button=-27
buy=-112 by=25 by+_number=-45 by+and=25 by+email=64 by+phone=25 by+the=-36 by+tomorrow=-34 call=244 call+_=-39
call+and=33 call+at=-63 call+him=-99 call+if=30 call+in=27 call+on=-32 call+to=40 call+tomorrow=52
call+with=70 call+you=115 called=-87 calling=-40 came=-61 can=154 can't=-60 can't+wait=-28 can+_=-61
can+add=49 can+also=-48 can+come=33 can+discuss=66 can+do=55 can+find=-44 can+have=85 can+help=-138 can+i=33
can+meet=42 can+now=-66 can+provide=-30 can+select=-64 can+set=24 can+take=60 can+talk=32 can+unsubscribe=-44
can+use=-47 can+we=52 can+you=180 cancel=-31 candidate=-27 cannot+be=-29 capital=23 card=-46 carry=-32 case=78
case+.=25 case+of=33 cash=33 cause=-79 cell=23 challenges=-40 chance=90 chance+of=27 chances=54 change=-132
change+your=-111 chat=100 chat+.=-32 check=161 check+out=-60 check+your=71 checked=-37 checking=-74 choose=85
circumstances=-29 claim=-89 clarify=-25 class=-43 clear=-33 click+below=56 click+on=-46 click+the=-31
clicking+on=-82 close=-39 closing=-34 code=32 coffee=-31 collecting=-24 collecting+!=-24 come=35 come+by=80
come+in=-37 come+to=-31 come+up=48 comes=33 comfortable=57 comfortable+with=57 comment=-81 comments=-54
comments+to=32 commercial=-65 committed=-31 committed+to=-31 communicate=-21 communication=66
communication+from=-47 community=-34 companies=-24 company=-142 compare=64 competitive=-45 complete=81
complete+the=30 complete+your=37 completed=-48 concerning=-39 concerning+the=-42 concerns=-95
concerns+please=-44 condition=40 conference=30 conference+room=31 confirm+that=32 connection=34 consider=56
contact=60 contact+_=30 contact+us=-44 contacts=-82 continue=-84 continue+to=-129 continues=40 continues+to=34
continuing+to=-31 contract=66 contracts=34 control=32 convenience=39 conversation=28 copies=84 copies+of=73
copy=40 copy+of=60 copy+to=-58 copying=-26 corporate=38 correctly=-41 cost=-32 costs=-44 costs+of=-32
could=211 could+_=41 could+provide=-30 could+you=157 couldn't=-49 course=-34 cover=166 covered=-93 create=46
created=104 credit+.=54 current+_=-34 currently=-36 customer=39 customer+service=28 customers=-31 data=34
data+on=-30 date+_=-51 day=-53 day+.=-37 day+?=47 day+and=-33 day+to=-81 day+tomorrow=49 days+to=-38 deal=-38
deal+.=55 deal+_=32 deal+_number=-44 deals=69 defer=79 degree=-27 delay=61 delivered=33 delivered+to=-42
delivery=-60 delivery+of=-27 delivery+to=-64 demand=-30 deposit=55 desk=62 detail=31 details=41 details+.=44
development=-41 development+_=43 development+of=-34 did=-121 did+_=63 did+get=-24 did+not=-50 did+we=-86
did+you=62 didn't=-137 didn't+get=-51 difference=-70 different=-35 difficult=-32 difficult+to=-44 direct=-54
directly=23 director=-29 discuss=439 discuss+.=113 discuss+a=26 discuss+further=45 discuss+it=24
discuss+the=-43 discuss+tomorrow=30 discuss+with=48 discussed=-78 discussed+this=-27 discussed+yesterday=50
discussing=101 discussing+the=30 discussion=113 discussion+about=42 discussions=63 discussions+.=45
discussions+with=45 distributed=-36 do=-69 do+.=59 do+_=-23 do+about=45 do+have=25 do+i=-77 do+not=80 do+we=35
do+you=29 does=-46 does+.=-41 does+not=54 doesn't=-84 doing=-33 dollars=-39 don't=94 don't+_=69
don't+forget=67 don't+have=-36 don't+hesitate=53 don't+know=-78 don't+make=54 don't+need=-26 don't+think=-62
don't+want=-31 don't+worry=-66 don't+you=93 done=50 download=88 download+it=77 download+the=-70 dream=-82
drinking=-55 drive=-26 drop=45 due=-45 due+to=-42 during=72 during+_=-41 during+the=34 each=31 each+day=25
earliest=28 early=59 early+_=26 early+next=75 earn=-85 easy+for=-46 edit=67 effect=-45 effective=77 effort=-51
either=-61 eliminate=-32 else=26 email=-48 email+.=-49 email+_=-37 email+address=60 email+and=66 email+at=46
email+communication=-34 email+from=-35 email+if=-71 email+preferences=-64 email+so=-72 email+the=44
email+to=-65 email+us=67 emailing=-97 emails+click=70 emails+from=-41 emails+please=-48 employee=-57 end=-60
enjoy=-54 enjoy+_=-70 enough+to=-24 ensure=-42 ensure+delivery=-65 enter=96 enter+the=30 entire=-49
environment=-31 environmental=-32 error=68 especially=-59 et=-50 etc=76 even=-92 even+more=-63 evening=47
event=115 event+.=37 event+that=-29 ever=-72 every=-77 every+day=-40 everyone=-39 everything=-57 exactly=-40
excellent=-33 exciting=-32 executed=-67 expect=33 expect+to=-78 expectations=-47 experience=-102
experience+in=-25 expires=-62 extension=35 extent=-41 extremely=-31 face=-38 facility=-34 fact=-39 family=-57
far=38 fast=-35 fax=-44 feature=-52 features=69 feedback=152 feedback+.=26 feel=-79 few=22 few+minutes=57
file=62 file+.=32 filing=-35 fill=83 final=88 finally=-117 finance=26 financial=-55 find=26 find+that=43
find+the=-20 finding=-41 finding+a=-25 finish=77 finished=-38 first=-99 first+_=62 first+thing=23 fit=-40
five=-29 fixed=-43 flexible=-60 flow+_=40 folder=-45 follow=-25 follow+up=88 following=80
following+information=37 food=-29 for=111 for+an=-61 for+free=36 for+his=-42 for+in=-27 for+me=46 for+more=38
for+my=-31 for+one=-33 for+that=26 for+the=-62 for+this=33 for+tomorrow=-36 for+us=51 for+you=-48 for+your=60
forget=54 form=-49 format=46 forth=33 forward=55 forward+.=-32 forward+me=24 forward+this=74 forward+to=-33
forward+with=39 forwarding=-57 forwarding+to=-69 found=-29 four=-24 free+shipping=-25 friend=-94 from=-66
from+a=48 from+all=-41 from+home=-31 from+this=-34 from+you=110 front=72 full=87 fun=30 further=99
further+.=64 future=-25 future+.=37 game=41 game+.=70 gathering=55 gave=-28 general=-52 get=44 get+a=79
get+all=-34 get+an=-29 get+free=40 get+home=-24 get+it=52 get+me=44 get+on=87 get+out=27 get+started=25
get+that=-83 get+this=-33 get+to=-135 get+together=130 get+you=-35 get+your=23 gets=-122 getting=-86
getting+_=-41 getting+in=-28 getting+together=34 give=108 give+_=-70 give+a=31 give+it=-30 give+me=176
give+my=32 give+the=-25 give+us=70 give+you=-68 give+your=32 given=-75 given+that=75 given+the=-70
given+to=-34 giving=-27 glad=65 glad+to=62 go=95 go+ahead=117 go+over=20 go+to=52 goal=-33 goals=-82 going=55
going+.=62 going+to=-58 golf=86 good=53 good+idea=-64 good+morning=-23 good+to=38 got+a=65 got+your=-60
government=26 great=-65 great+opportunity=-27 great+time=-33 greatly=63 ground=57 group+.=91 grow=-39
guess=-84 guide=-31 guys=94 guys+can=32 had=-93 had+_=-28 had+to=-55 handle=63 happy+_=-81
happy+collecting=-24 happy+to=132 has=-48 has+been=-34 have+_=68 have+_number=-59 have+a=50 have+an=-99
have+any=-24 have+asked=-70 have+him=-27 have+it=-46 have+more=-26 have+questions=-75 have+received=42
have+some=27 have+the=53 have+you=44 haven't=-85 having=-32 he=-89 he+said=24 head=28 health+insurance=-54
hearing=25 hearing+from=34 help=-60 help+_=-63 help+make=-29 help+me=-36 help+us=81 helpful=31 helpful+to=-35
her+.=36 her+to=-29 here=-42 here+.=53 here+_link=-21 here+and=-39 here+in=-33 here+is=-64 here+to=81
hesitate=45 hesitate+to=26 him=-45 him+i=-46 history=-35 hit=-54 hold=-51 home=-24 home+.=25 honor=-32 hope=38
hope+to=-46 hoping=-54 hotel=-71 hotel+_=-53 hours=-73 how+about=31 how+do=-65 how+much=-28 how+to=49
how+we=70 however=34 huge=-25 hungry=-43 hurry=32 i'd=94 i'd+be=55 i'd+like=-29 i'll=61 i'll+call=38
i'll+forward=-69 i'll+get=-63 i'll+see=79 i'll+send=-42 i'll+try=31 i'm+_=-35 i'm+going=-28 i'm+in=58
i'm+not=-64 i'm+still=42 i've=-87 i+_=-40 i+am=-36 i+believe=35 i+can't=-32 i+could=-35 i+couldn't=-34
i+did=-30 i+didn't=-35 i+do=47 i+don't=-50 i+get=85 i+had=-120 i+have=-108 i+haven't=-62 i+hope=54 i+know=64
i+left=-31 i+may=50 i+need=144 i+read=-53 i+sent=37 i+shall=86 i+should=-71 i+suggest=49 i+think=-23
i+thought=-54 i+want=19 i+wanted=76 i+was=35 i+will=-43 i+would=100 idea=-47 ideas=48 if=134 if+i=-41
if+it=-67 if+not=31 if+the=74 if+there's=31 if+they=60 if+this=70 if+you=-207 if+you'd=-66 if+you're=98
if+your=76 important=60 improve+our=24 in=32 in+.=-31 in+_=-60 in+_number=27 in+a=-39 in+any=-32 in+at=26
in+getting=39 in+mind=-54 in+on=-36 in+that=-32 in+this=-23 in+to=-34 in+touch=69 inbox=-55 inbox+please=-57
included=-67 including=100 including+a=47 inconvenience=-28 index=111 indicate=43 indicate+that=41
individual=34 info=-92 information+.=-24 information+before=-30 information+please=42 information+to=77
information+we=41 information+you=-41 initial=-41 inside=-34 install=-33 installment=-31 instance=-52
instead=-31 instructions=-20 insurance=-138 interest=22 interested=75 interested+in=50 internal=-47
internet=-36 into=-53 into+_=30 into+the=-64 into+your=25 introduce=-25 invitation=-42 invite=58 invite+you=43
involved=45 is=-72 is+.=27 is+all=-39 is+also=-28 is+for=-49 is+getting=-22 is+going=45 is+good=115 is+in=-47
is+it=-29 is+my=-32 is+not=116 is+now=-25 is+on=36 is+that=24 is+the=88 is+there=53 is+to=-27 is+very=33
is+why=-49 is+your=22 isn't=-44 issue=-59 issues=59 issues+_=51 issues+to=-35 it=-26 it's=-43 it's+_=-30
it+!=-41 it+again=-99 it+and=53 it+appears=-41 it+be=29 it+doesn't=-26 it+for=22 it+from=29 it+if=47 it+in=171
it+is=30 it+makes=-40 it+may=54 it+out=39 it+possible=30 it+so=-27 it+to=49 it+will=-54 it+with=-31
it+would=26 it+you=32 item=30 job=-18 jobs=-67 join=322 join+_=46 join+me=52 join+the=42 join+us=82
join+you=53 joining=42 joint=-28 jump=-35 just=-48 just+_=-37 just+a=45 just+click=-29 just+give=78
just+go=-45 just+looking=-36 just+need=51 just+reply=75 keep=47 keep+in=-57 keep+this=28 keep+your=-49
kick+_=44 kids=-50 kind=72 kind+of=29 know=154 know+.=28 know+about=35 know+and=28 know+how=49 know+i=-52
know+if=180 know+that=-65 know+when=-95 know+you=93 know+your=30 known=-44 laptop=65 large=40 last+_=33
last+year=-26 late=-73 later=-79 later+this=-30 latest=29 latest+_=28 law=22 lead=29 learn=60 learn+more=44
learned=-28 learning=25 leave+me=42 leave+us=-37 leave+you=34 legal=-36 less=-37 let=35 let's=249
let's+discuss=39 let's+go=49 let+me=68 let+us=50 let+you=-55 lets+discuss=111 lets+get=62 lets+you=-102
letter=41 letter+to=26 level=55 life=-133 like+a=89 like+me=-41 like+the=26 like+to=-99 like+you=57 likely=-29
line=-89 lines=-24 link=-21 link+above=40 link+below=-60 list=-32 list+.=-27 list+for=-49 list+to=62
listening=-51 listening+to=-51 live=-37 lives=-57 load=-22 log=89 log+in=30 log+into=87 login=84 long=-55
longer=-96 longer+want=29 look+at=70 look+forward=-97 look+like=-50 looking=-72 looking+for=-102
looking+forward=63 looking+to=-22 looks=84 looks+like=34 loop=-31 lose=-58 lost=-28 love=-19 love+.=-51
love+to=45 low=-30 lower=-51 made+it=37 mail+.=-89 mail+_=51 mail+i=42 mail+message=-55 mail+messages=-27
mail+to=-41 mailed=-28 make=-75 make+$=-24 make+.=-33 make+_=-32 make+any=62 make+it=-46 make+me=-30
make+sense=49 make+sure=74 make+the=34 make+this=-40 make+your=82 makes=-98 makes+sense=-54 man=-24 manage=83
manage+your=97 management=-43 manual=-27 many=-65 market=-80 marketing=33 marketing+_=37 markets=-41
married=-32 material=-27 materials=-38 may=34 may+_number=-33 may+be=-102 may+cause=-40 may+want=128
maybe+we=42 me=165 me+.=27 me+_=-62 me+_number=-111 me+a=194 me+an=32 me+anymore=-24 me+at=72 me+but=-23
me+for=-36 me+from=41 me+get=-41 me+i=54 me+in=79 me+is=-31 me+know=261 me+on=106 me+tell=-59 me+that=-39
me+the=-30 me+this=-62 me+to=38 me+up=-36 me+what=71 me+when=51 me+with=41 me+your=27 media=-74 meet=358
meet+_=25 meet+at=34 meet+in=46 meet+the=-38 meet+you=88 meeting=96 meeting+.=85 meeting+_=51 meeting+as=-32
meeting+at=44 meeting+to=57 meeting+tomorrow=-30 meeting+with=28 meeting+you=-58 meetings=44 meetings+with=25
meets=-64 membership=-70 mentioned+that=-22 mess=28 message+is=47 messages=-43 messages+from=-59 met=-34
might+_=-31 mind=51 mind+that=-65 minute=59 minutes+a=-38 minutes+and=47 minutes+of=-24 minutes+to=38 miss=-29
mobile=-32 model=28 money=-96 month=56 months=-33 more=-49 more+_=63 more+about=-26 more+info=-29
more+messages=-34 more+than=-71 more+time=37 morning=32 most=-83 most+_=-24 most+of=-55 most+popular=37
move+forward=47 much=22 much+more=33 multiple+_=27 must=32 must+_=-25 my=-45 my+_=27 my+mail=32 myself=53
names=-58 national=-36 near=-28 need=183 need+an=57 need+for=-33 need+the=28 need+to=110 need+you=-31
need+your=56 needed=-37 needs=-25 needs+to=-57 new=-51 new+_=-19 new+features=82 news=25 next=121 next+_=64
next+_number=-44 next+two=-24 nice=70 nice+_=43 night=-59 no=-64 no+longer=-29 not=-61 not+.=-27 not+_=37
not+a=43 not+as=-25 not+be=21 not+discuss=-58 not+get=-30 not+going=29 not+have=-28 not+make=-24 not+reply=-31
not+sure=-22 not+to=-82 not+work=26 note=-63 note+i=-41 notice=-30 notification=-34 now+!=-35 now+.=123
now+_=-46 now+_link=88 now+and=92 now+if=-27 now+is=-22 now+play=-30 number=17 number+.=-45 number+_number=-44
number+and=33 number+of=33 numbers=29 of=-48 of+$=57 of+_=-60 of+a=-76 of+all=25 of+any=-41 of+business=-28
of+course=-39 of+free=-28 of+how=-38 of+it=-25 of+me=-41 of+next=-29 of+other=-60 of+our=86 of+that=27
of+the=-45 of+these=89 of+those=-59 of+to=-39 of+us=94 of+weeks=-25 of+you=27 of+your=-38 off=-93 off+your=25
offer+to=35 offer+you=-42 offered=-52 offering=-48 office+on=27 ok=70 ok+to=-34 old=-49 on=73 on+_=25
on+_number=-29 on+a=-93 on+any=81 on+for=112 on+her=-33 on+his=52 on+how=76 on+it=39 on+may=-26 on+my=86
on+our=-34 on+that=45 on+these=-50 on+this=-47 on+vacation=-33 on+which=36 on+your=86 once=-77 once+you=40
one=-34 one+.=-58 one+and=-29 one+for=38 one+in=27 one+night=24 one+of=59 one+on=-53 ones=26 online=71
online+_=-22 only=-48 only+!=-52 open=147 open+for=40 open+the=46 operating=-30 operations=-49 opportunity=27
opportunity+to=-24 opt=33 opt+out=56 option=105 options+and=33 or=-21 or+_=82 or+_number=-25 or+an=-30
or+call=39 or+concerns=-46 or+just=-71 or+need=-80 or+not=-67 or+something=43 or+suggestions=-28 or+your=-36
order=82 other=-90 other+_=-36 other+than=28 others=32 our=70 our+_=-28 our+apologies=29 our+discussion=-33
our+email=-53 out+.=44 out+_=60 out+for=-32 out+i=54 out+of=-56 out+on=-34 out+the=-47 out+this=-42
outside+_=-29 outstanding=-48 over+to=42 owe=72 own=-39 pack=-62 page=132 page+and=53 paper=-24 part=39
part+of=82 participate=100 participate+in=27 particular=-51 parties=76 party=81 pass=43 password=61
password+.=31 past=-41 paste=45 paste+the=59 payments=-32 people=-120 per+my=-45 perfect=-32 perfect+time=-28
performance=25 perhaps=73 perhaps+we=33 period=-41 person=69 phone=104 phone+call=38 photo=25 photos=90
pick=23 pick+up=29 pizza=42 place=57 place+on=-51 plan+for=26 plan+to=-45 planned=28 plans=73 plant=-51
plant+_=-31 play=-30 play+!=-30 played=-29 please=506 please+.=51 please+_=132 please+_link=-28
please+add=-148 please+be=32 please+call=-74 please+check=28 please+click=-202 please+confirm=92
please+copy=62 please+don't=-46 please+email=-39 please+feel=-97 please+find=51 please+follow=-83
please+forward=74 please+get=69 please+give=27 please+go=-51 please+ignore=33 please+include=36 please+join=27
please+log=46 please+look=41 please+make=135 please+note=32 please+prepare=42 please+refer=40 please+review=32
please+save=35 please+send=74 please+tell=-48 please+try=-127 please+update=44 please+view=30
please+visit=-110 pleased+to=29 plus=-69 pm+_number=-42 pm+today=65 point=-117 pool=-68 popular=41
position=-108 possible=47 possible+.=77 possible+_=-30 possible+to=43 post=-98 posted=58 practice=-40
prefer=-49 prefer+not=-56 preferences=-51 premium=72 prepare=71 prepare+a=69 prepared=-66 present=63
presentation=26 presentation+that=34 pretty=-48 previous=-35 price=-79 prices=-50 pricing=65 prior=45
prior+to=64 privacy=26 private=-28 probably=-66 problem=47 problems=84 procedure=26 procedures=-41 process=60
producers=-26 product=35 production=34 products=-61 profile=-43 profit=-48 project=-49 projects=-33
promise=-28 properly=34 property=-30 provide=-31 provide+_=-33 provide+them=-59 provide+you=-39 provided=-125
provided+for=-22 provider=35 provides=-23 public=-57 publishing=-44 pulling=-31 purchase=46 purpose=-28
purposes=22 put=-50 put+together=-49 qualify=-61 qualify+for=-61 question=115 question+.=39 questions=-189
questions+about=-73 questions+or=-28 questions+please=-212 questions+regarding=-34 questions+you=-28 quick=67
quite=-45 quotes=-26 raised=-57 rate=-27 rates=25 re=35 reach=-38 reach+out=-69 reach+us=-48 reaching=-45
read=-36 read+on=-80 reading=-80 ready=-64 ready+to=-43 real=-93 really=24 reasonable=-50 reasons=-40
recall=-32 receipt=-28 receive=-35 receive+.=-30 receive+_=57 receive+our=34 receive+the=30 receive+these=-83
received=-80 receiving=-84 recently=-45 recommend=78 recommendation=31 recommendations=55 red=-30 red+_=-24
refer=40 refer+to=41 regarding+_=-77 regarding+a=48 regarding+the=33 registration=45 regular=30 regular+_=50
relationship=-73 relevant=30 remember=73 reminder=44 remove+you=-45 remove+yourself=-42 removed=-37
removed+from=-41 reply=-48 report=39 report+.=59 report+for=-23 reporting=-61 reports=62 representative=41
representative+.=33 requested=23 required=-42 requirements=-44 research=-33 reserve=72 reset=-30 resolution=27
resource=-24 resources=25 respect=35 respect+to=29 respond=90 respond+to=22 responsibility=-44 responsible=24
responsible+for=24 rest=-35 results=-35 results+.=-32 resume=34 retrieve=80 return=-25 return+to=-46
returns=57 review=96 review+.=-35 review+_=34 review+our=25 review+the=36 right+away=29 right+now=-59
right+person=48 rights=-40 risk=-85 road=66 road+_=74 role=61 rule=25 run=52 run+a=59 running=-56 safe=-43
safe+sender=-23 said+that=51 sale=-59 sale+of=-40 sales=27 save+!=-35 save+this=34 say=-53 says=-23 scale=-25
schedule=164 schedule+.=49 schedule+a=40 scheduled=-41 scheduled+for=-35 school=34 search=-38 search+_=-30
search+now=-34 season=43 second=72 second+_=-29 section+_number=34 see=34 see+_=-50 see+a=22 see+how=40
see+if=-103 see+me=46 see+my=35 see+the=38 see+what=31 see+you=-98 seeing=-59 seems=-32 select=82
select+the=83 selection=-32 sell=-47 seminar=-36 send=93 send+_=-25 send+an=-32 send+it=79 send+me=79
send+out=-50 send+the=-55 send+them=51 send+these=30 send+this=37 send+to=27 send+you=-105 sender=-22
sender+list=-23 sending=-56 sense=-44 sense+to=-35 sent+to=29 separate=-55 serious=-62 service=-56
service+please=34 services=-45 set=38 set+a=43 set+up=31 shall=87 shall+be=40 shall+call=31 share+a=-67
share+them=72 share+this=-38 sharing=44 she=-115 she+can=-58 ship=-53 shipping+!=-25 shop=47 short=-78
short+survey=-42 should+be=-56 should+discuss=54 should+give=-53 should+have=-32 should+i=-47 should+not=-32
should+we=43 should+you=78 show=-64 show+us=-28 shows=-29 sign=-44 similar=40 simply=94 since=-38 since+_=-25
since+i=28 sit=41 sit+down=29 site=71 site+.=-41 sites=-30 sleep=-41 slow=-40 small=-48 small+_=-52 so+let=27
so+please=-30 so+that=-58 so+we=29 so+you=-60 sold=-28 solution=-39 solutions=-38 some=36 some+more=-43
some+point=-23 something=60 something+that=36 somewhere=31 soon=22 soon+as=-64 sorry=-50 sources=64 spare=33
speak=122 speak+with=55 speakers=-43 special=-28 specific=52 specific+_=35 specifically+we=-26 spend=-31
spread=35 spreadsheet=31 stage=-29 stand=-76 start=88 started=24 starting=47 starting+to=-33 starts=-34
state=-29 statement=-35 stay+in=-32 steps=101 still=33 stock=46 stopped=-58 storage=-26 store=62 story=-38
strategy=54 stream=-36 student=-33 study=-30 stuff=23 stuff+.=-78 subject=-40 subject+to=-26 submit+a=30
subscribe=54 subscription=-78 such=-60 such+_=-55 such+a=31 suggest=165 suggest+that=59 suggestions=-39
sum=-57 summary=-28 super=98 super+_=67 supply=-26 supposed=44 supposed+to=44 sure=48 sure+we=23 survey=22
survey+.=-29 survey+_=33 switch=-51 system=-38 system+_=-27 systems=-28 table=42 tag=-40 take=122 take+_=-26
take+a=61 take+our=-24 taken=23 takes+a=25 taking=33 taking+the=45 talk=105 talk+about=46 talk+more=44
talk+to=106 talk+today=-63 talk+tomorrow=68 talk+with=-68 talked=-54 talked+to=-38 talking+to=32 target=-24
teams=45 tell=84 tell+_=172 tell+me=-101 tell+you=-58 terms=23 testing=-66 tests=-34 text=41 than=-63
than+_=45 thank=-154 thank+you=-96 thanks=-95 thanks+for=-63 that=-54 that+_=-39 that+a=113 that+could=26
that+day=36 that+has=28 that+i=27 that+if=-137 that+is=-25 that+it=-38 that+may=28 that+might=-39 that+my=-35
that+our=-56 that+the=-72 that+there=-25 that+there's=39 that+we=151 that+will=26 that+would=-43 that+you=95
that+you're=-31 that+your=48 the=30 the+$=33 the+_number=64 the+app=33 the+approval=45 the+attached=100
the+attachment=-39 the+benefits=-29 the+best=-48 the+big=-37 the+board=53 the+call=56 the+circumstances=-29
the+contract=51 the+data=-49 the+days=-38 the+deal=-59 the+deals=27 the+end=63 the+event=42 the+file=24
the+final=70 the+financial=35 the+first=-29 the+following=85 the+form=-37 the+go=-25 the+insurance=30
the+internet=-48 the+issues=39 the+latest=29 the+letter=58 the+list=-28 the+marketing=-33 the+meeting=58
the+message=83 the+month=52 the+needs=23 the+new=-49 the+news=55 the+offer=76 the+office=-88 the+only=-27
the+opportunity=31 the+people=-29 the+perfect=-66 the+plane=31 the+position=-25 the+presentation=-24
the+price=-28 the+process=-26 the+project=63 the+proposal=23 the+report=37 the+request=-39 the+right=30
the+sale=-37 the+same=-63 the+section=27 the+state=-30 the+steps=41 the+support=-43 the+time=-33 the+top=-36
the+url=40 the+value=-31 the+week=27 the+world=-56 the+year=-41 their=-73 them=54 them+in=49 then+i=41
then+we=52 there=-47 there's=51 there's+a=-74 there's+anything=46 there+.=-39 there+are=-34 there+may=-28
therefore=28 these+_=-42 these+emails=-49 these+issues=37 these+messages=-58 these+reports=42 these+things=45
they=-203 they+have=-24 thing+_=35 thing+to=-30 things=23 things+.=27 things+that=25 think=50 think+.=33
think+it=-31 think+the=49 think+this=-50 think+we=98 think+your=-37 this+.=79 this+_=-21 this+_number=-81
this+afternoon=25 this+app=-67 this+in=-37 this+information=34 this+is=68 this+issue=31 this+link=-23
this+meeting=-71 this+might=-23 this+month=-35 this+morning=-65 this+new=44 this+note=-31 this+on=42
this+opportunity=-40 this+or=34 this+page=48 this+special=-26 this+survey=27 this+to=-93 this+was=46
this+week=-41 this+weekend=90 this+will=-31 this+with=-74 this+year=-40 those+_=-39 though=-98 thought=-58
thought+about=-31 thought+that=-41 thoughts+about=-38 thoughts+on=60 three+of=45 through=-28 through+_=44
through+a=31 through+the=-65 throughout=-45 throughout+the=-45 ticket=39 time=65 time+.=72 time+?=31 time+_=73
time+_number=-27 time+for=85 time+if=32 time+of=-39 time+to=-79 times=-28 tips=-45 tips+and=-64 title=-57
to+.=-40 to+_=88 to+_address=-49 to+_link=157 to+_number=44 to+activate=-79 to+address=-42 to+arrange=29
to+ask=33 to+be=-114 to+begin=38 to+buy=-26 to+call=59 to+cancel=28 to+change=-92 to+check=-35 to+compare=43
to+complete=48 to+confirm=-55 to+contact=-129 to+cover=57 to+create=75 to+date=-45 to+deliver=-49
to+discuss=99 to+do=40 to+earn=-74 to+edit=44 to+email=-42 to+ensure=-42 to+enter=37 to+follow=23 to+give=-60
to+go=-56 to+have=-44 to+hear=35 to+help=-36 to+her=25 to+him=-42 to+hurry=66 to+introduce=-25 to+join=64
to+keep=53 to+know=24 to+learn=40 to+leave=53 to+look=79 to+lower=-51 to+make=-64 to+manage=22 to+me=65
to+meet=140 to+meeting=-60 to+miss=-49 to+move=40 to+my=27 to+offer=-36 to+open=-26 to+opt=30
to+participate=117 to+pick=29 to+please=-126 to+put=47 to+rate=-66 to+read=35 to+reflect=-31 to+register=29
to+respond=99 to+retrieve=80 to+review=58 to+save=-53 to+say=-34 to+search=35 to+see=96 to+send=-129
to+share=-105 to+show=-26 to+sign=-69 to+sit=36 to+some=-23 to+speak=122 to+stop=58 to+subscribe=21
to+take=-93 to+talk=89 to+tell=-40 to+thank=-51 to+the=-35 to+unsubscribe=-95 to+use=-84 to+verify=44
to+visit=42 to+wait=-36 to+what=-40 to+which=-35 to+win=-61 to+write=-27 to+you=-51 to+your=-77 today=74
today's=27 today+!=85 today+.=-28 today+?=-36 today+at=-39 today+so=-48 today+we=-35 together=88
together+.=-68 together+a=-43 together+and=36 together+with=29 told=-26 tomorrow+.=-65 tomorrow+?=50
tomorrow+morning=-34 tomorrow+on=53 tomorrow+to=28 tonight=162 tonight+?=30 tonight+is=51 too=63 too+.=73
took=-56 tools=-57 top=-101 topics=-35 touch=46 touch+.=55 touch+with=-56 track=30 training=-31 transport=45
travel=31 tried=-43 tried+to=-39 trip=-35 truly=-42 try=151 try+and=49 try+it=28 try+this=24 trying=-107
trying+to=-107 type=34 type+of=29 under=-41 under+the=-22 understand=35 unfortunately=-109 unfortunately+i=-74
unless=-39 unsubscribe=-129 unsubscribe+.=-39 until=-24 until+you=-36 up=35 up+!=44 up+.=35 up+_=50 up+a=58
up+and=88 up+at=38 up+for=35 up+in=-31 up+to=-38 up+with=49 upcoming=39 update=40 update+on=58 update+your=-29
updated=-95 updates=28 upgrade=26 upgrade+to=39 url=45 us=-23 us+_=86 us+_number=79 us+anytime=-61 us+at=-68
us+for=33 us+know=86 us+on=28 us+please=-161 us+so=50 us+to=-46 us+we'd=-34 us+with=28 use=77 use+this=30
use+your=70 used=-30 useful=56 useful+to=29 using=-50 usually=42 vacation=-47 valid=-30 vehicle=-60 verify=59
verify+your=33 very+_=-58 very+much=27 very+soon=-29 via=-44 via+_=50 video=-91 videos=-90 view+it=48
view+the=47 view+your=-24 visit=141 visit+_=125 visit+_link=138 visit+our=-79 visit+the=93 visit+with=56
visit+your=-104 voice=-36 volume=32 volumes=-40 wait=-44 wait+to=27 waiting=28 want=100 want+.=29 want+any=-34
want+me=23 want+to=-42 wanted=-38 wants+to=25 was=-96 was+a=32 was+just=-26 was+wondering=78 way=-124
way+.=-43 way+to=-29 way+you=22 ways=-25 we=95 we'd+be=-34 we'd+like=-49 we'd+love=51 we'll=162 we'll+_=50
we'll+have=33 we'll+need=25 we're+going=-36 we've=-51 we+_=89 we+are=-48 we+believe=36 we+can=134 we+can't=-44
we+could=167 we+discussed=-31 we+do=25 we+get=-67 we+hope=-90 we+make=30 we+may=55 we+need=81 we+received=-42
we+schedule=60 we+shall=43 we+should=59 we+still=-43 we+want=-101 we+were=35 we+will=60 we+would=46 web=48
web+site=-31 week=51 week+.=78 week+?=21 week+and=-37 week+i=-26 week+if=42 week+of=-33 week+so=-27
week+with=34 weekend=64 weekend+?=27 weekend+to=-31 weekly=41 weeks=-93 weeks+.=44 weeks+ago=-27 weeks+and=-22
well=-85 well+.=-24 went+to=27 were=91 were+_=-40 what's=-125 what's+going=-34 what+_=-44 what+do=-44
what+i=28 what+is=148 what+time=-55 what+you=62 whatever=33 when=29 when+_=25 when+do=25 when+i'm=27
when+she=37 when+we=-38 where+i=32 where+the=32 where+you=52 whether=-66 which=-23 which+_=-27 which+may=-33
which+was=33 which+we=34 which+will=-32 while=-100 white=-57 who+_=-24 who+are=-116 why=-20 why+_=-32
why+don't=93 why+i=-57 wife=39 will=-23 will+also=-40 will+be=-49 will+call=36 will+check=-40 will+discuss=90
will+have=51 will+like=25 will+make=-72 will+need=-53 will+send=-80 will+try=80 will+update=-30 will+you=155
win=-29 wish=-105 wish+to=-91 with=48 with+.=-30 with+_=-32 with+a=-65 with+her=46 with+him=105 with+my=-49
with+our=-87 with+respect=29 with+this=99 with+us=-33 with+you=34 with+your=36 within=41 within+_number=70
without+_=38 women=-30 won't+be=29 wonderful=-46 wondering=102 wondering+if=141 words=-46 work=51 work+_=32
work+at=-48 work+for=24 work+on=57 work+please=51 workers=36 working=-87 working+on=-52 working+together=27
works=174 works+for=90 world=-98 world+.=-38 worried=-33 worry=-69 worth=-49 would=161 would+appreciate=43
would+be=90 would+do=-42 would+get=-30 would+have=-49 would+like=107 would+love=49 would+make=-57
would+suggest=61 would+you=102 wouldn't=-44 wouldn't+be=-27 year=-117 year+.=-35 years=-52 yes=39
yesterday+.=28 yet+?=36 you=125 you'd+like=52 you'd+prefer=-55 you'll=-74 you'll+be=-28 you're=63 you're+_=54
you're+not=70 you've=-32 you+!=-36 you+?=-93 you+_=-56 you+_link=-23 you+a=29 you+about=39 you+always=33
you+an=63 you+and=133 you+are=155 you+available=77 you+be=23 you+because=-51 you+before=32 you+by=-31
you+can=-30 you+check=46 you+choose=61 you+click=32 you+come=46 you+continue=-45 you+could=33 you+decide=55
you+didn't=-29 you+do=-98 you+don't=-105 you+enjoy=-103 you+ever=82 you+find=-85 you+folks=24 you+for=-128
you+forward=68 you+from=-31 you+get=97 you+go=-92 you+guys=62 you+had=29 you+have=71 you+haven't=-29 you+in=41
you+join=47 you+just=40 you+like=-32 you+love=-70 you+may=105 you+mind=58 you+more=-64 you+must=98 you+of=-29
you+on=-77 you+please=71 you+regarding=-49 you+run=54 you+see=-40 you+send=21 you+set=48 you+should=121
you+stand=-58 you+still=137 you+the=-42 you+think=159 you+this=-37 you+to=72 you+today=-45 you+tomorrow=69
you+try=-62 you+two=38 you+were=36 you+when=45 you+will=45 you+wish=-78 you+with=-53 you+won't=82
you+would=-35 your=52 your+_=75 your+_number=53 your+address=-82 your+contacts=-82 your+current=28
your+device=51 your+email=-88 your+family=-50 your+feedback=-18 your+free=60 your+friends=-34 your+group=55
your+inbox=-63 your+life=-54 your+membership=-27 your+note=-28 your+office=39 your+options=37 your+order=64
your+personal=38 your+policy=40 your+profile=-36 your+registration=51 your+review=68 your+second=45
your+site=45 your+subscription=-78 your+thoughts=30 your+trial=-67 your+voice=27 your+wife=29 yours=40
yourself+from=-24
"""

BULK = """
!=339 $=226 %=287 ?=-74 _address=173 _bias=-214 _link=96 _number=289 absolutely=123 accept=63 access=60
account=118 accounts=-23 acquisition=21 act=97 action=-26 activate=-71 actual=28 ad=94 add=-78 added=-24
additional=37 address=65 addressed=-20 advance=-24 advantage=50 advise=28 affected=-30 after=-60 afternoon=-26
again=-87 age=67 agenda=-26 agent=69 agree=-23 agreement=-66 alert=27 all=98 allow=29 allowed=-23 already=-54
also=-40 always=40 am=139 amazing=54 among=-45 an=-56 analysis=-43 analysts=33 and=-108 announced=-26
announcement=53 another=-53 anyone=-112 anytime=30 anyway=-29 apologize=58 app=-62 appear=-32 appears=-26
applicable=-39 application=37 apply=-67 approach=70 approval=-30 approve=-51 approved=157 approximately=-30
apps=-21 are=98 around=44 as=-131 ask=26 asked=-26 aspects=55 assigned=-33 assist=29 assistance=48
associates=32 assume=-23 assured=44 at=-145 attached=-79 attend=-46 attention=36 attorney=25 attractive=30
audio=-25 author=-46 authorization=-41 automatically=53 availability=-31 await=72 award=31 awarded=37 aware=31
away=-49 awesome=53 baby=21 bank=62 banking=55 base=43 based=39 basis=-25 be=36 beautiful=46 because=62
become=54 becomes=-30 becoming=-42 beer=-80 before=63 begin=-69 behalf=35 behind=-25 being=-57 believe=54
below=86 benefit=35 best=214 beta=-20 better=-53 between=-43 billing=58 bit=-61 black=33 blank=65 block=-23
blue=52 body=129 bonus=84 book=-80 booked=29 booking=-25 books=-28 bottom=19 boundary=22 brand=127 broker=28
brought=25 browser=-21 build=46 building=28 business=313 businesses=23 but=-171 button=38 buy=51 by=88
called=-74 calls=-22 can't=-55 cap=33 capability=26 capacity=-59 capital=62 car=58 card=40 cards=60 career=33
carry=26 case=-63 cash=30 cause=-20 cell=-116 certain=26 change=-126 changed=-88 changes=-89 check=108
checked=-22 checking=-26 checks=54 children=61 choice=30 choose=31 cities=-20 claim=57 claims=39 cleaned=-50
click=454 clicking=-28 client=-32 close=-23 code=-35 coffee=21 collected=20 collecting=22 collection=-37
college=-20 combined=-20 come=235 comes=-30 coming=-39 comment=-29 comments=-99 commercial=42 commission=50
common=-19 communication=58 communications=32 community=-46 companies=38 company=102 compare=21 compatible=22
competition=25 competitive=23 computer=49 concept=-20 concerned=27 concerns=-27 conference=-92 confidence=42
confidential=43 confidentiality=81 confirm=-58 confirmation=24 confirms=-20 conjunction=23 connect=-46
connection=-56 consideration=-25 contact=37 contacts=21 contain=-29 contents=-63 continue=-36 contracted=47
controls=21 convenience=-56 convert=22 cool=-27 cooperation=40 copying=-37 corporate=-20 cost=57 couldn't=-45
countries=63 country=82 couple=-37 course=-53 coverage=23 create=29 created=-24 credit=170 critical=-23
current=63 curve=-28 cuts=24 daily=-77 data=57 database=21 date=-50 day=87 days=36 deal=17 deals=-50 debt=30
decision=65 default=-41 degree=-29 delayed=-29 delete=105 delivered=-69 delivery=-48 depending=22 deposit=36
deposited=35 description=-24 designed=21 desire=47 details=50 detected=-21 developed=36 development=-31
device=-41 devices=-36 didn't=-42 different=-27 difficult=-32 directly=-37 director=30 directory=-87
disclosure=-38 discuss=-102 discussed=-20 discussions=-26 distributed=-47 distribution=-26 do=121 document=-54
documents=28 does=-22 doesn't=-45 doing=-57 dollar=23 dollars=93 done=-17 down=-35 download=77 draw=28
dream=70 drive=29 driving=-24 drop=-30 dropped=-32 during=-86 earlier=-39 earliest=-29 early=-46 earn=39
easier=38 easily=63 easy=137 eat=-65 effect=-29 effective=-22 effectively=35 effort=-19 eliminate=30 else=-55
email=167 emailing=-28 emails=29 emerging=21 employed=28 employers=20 enable=38 enables=40 encourage=-23
end=-49 enhance=38 enough=-32 ensure=-36 enter=65 entered=31 entering=23 entitled=22 entity=-20 equipment=35
establish=23 estimate=-31 et=-37 etc=-94 even=20 ever=58 every=67 everyone=34 everyone's=28 everything=43
example=-63 exclusively=20 existing=-25 exit=73 expand=22 expansion=-62 expect=23 expense=-35 expenses=52
experience=44 explain=24 explaining=-20 exposure=21 express=41 expressed=-27 extra=100 eye=-23 face=32
fact=-22 family=116 fans=-21 far=-73 fast=142 favorite=19 fax=24 features=78 featuring=25 federal=32 fee=-21
fell=-34 figure=-25 file=-153 files=-88 fill=62 filled=25 final=-50 finally=84 finance=60 financial=68 find=69
finding=60 fire=23 first=-50 five=27 floor=-35 folder=-21 folks=-53 follow=50 following=48 food=-25 for=-112
forced=27 foreign=37 forever=20 forgot=-34 form=106 former=21 forward=67 forwarded=-102 found=67 four=-24
free=237 friend=83 friendly=-24 friends=86 from=-25 fully=48 fund=76 funds=59 further=-31 future=164 game=-22
generally=-22 generation=-48 gets=-45 getting=-33 girl=109 given=-55 global=-23 going=-88 gone=-25 good=93
government=20 great=77 greater=-32 ground=-18 group=-162 groups=-115 grow=22 growing=46 grown=36 growth=28
guaranteed=143 guess=-20 guidance=-25 had=-53 hand=21 handle=34 happen=-34 happy=49 hard=49 has=-114 have=-41
having=-61 he's=-64 head=46 health=23 hear=28 held=-27 help=70 helped=33 helpful=22 her=40 here=231
hesitate=33 high=69 highest=70 him=33 hit=-34 holidays=35 hope=-46 hopefully=-28 host=-53 hot=145 hotel=28
hour=29 hours=111 house=44 how=25 huge=174 humor=-26 hundreds=35 i=-248 i'd=-70 i'll=-100 i'm=-197 i've=-102
id=27 ideal=82 identify=-34 ie=-55 if=-144 ignore=-73 images=-23 immediate=37 immediately=111 implemented=-24
important=261 in=-50 inc=73 include=-21 included=87 includes=44 income=84 inconvenience=37 increase=139
increased=51 index=-31 individuals=47 industry=68 info=44 inform=28 information=122 infrastructure=-34
install=-74 installation=23 installed=-59 instantly=17 instead=-60 instructions=106 insurance=52 intend=33
intended=-28 interested=84 interesting=-48 international=35 internet=93 into=-24 introduce=46 inventory=30
invest=60 investment=82 investor=24 invitation=27 invited=-42 involve=-26 involved=40 involves=41 is=20
isn't=-80 issued=30 issues=-30 it=-67 items=20 its=-107 jobs=-63 join=-72 joke=23 just=108 keep=-29 keeping=36
know=-25 known=-33 knows=-45 large=-47 largest=56 last=-51 late=-20 later=-29 law=-55 laws=43 lawyers=-31
leading=-33 learn=46 learned=31 learning=19 led=-57 lenders=20 length=34 less=42 let=-41 let's=46 licensed=34
life=138 light=-23 likely=-24 limit=23 limited=48 line=92 lines=-76 link=83 links=-66 list=50 lists=-20
little=-37 live=61 load=-61 loan=48 location=-46 log=-114 login=-53 longer=39 looking=145 looks=-55 lose=85
loss=72 love=60 low=103 machine=29 mail=126 mailing=41 mailings=121 maintain=40 maintenance=21 major=100
majority=-38 make=117 makes=-40 making=29 managed=34 management=-52 managing=-27 manner=-41 many=47 market=37
marketing=176 married=40 master=-53 matches=-25 material=51 materials=41 matter=33 matters=45 maximum=27
may=64 maybe=-45 me=-23 mean=-48 meet=25 meeting=-123 members=-32 membership=101 men=200 messages=-66
methods=69 might=-84 mile=-27 million=152 mind=-35 minimum=45 minute=56 minutes=82 missing=-62 mistake=44
models=40 modified=-59 moment=-38 money=182 monitor=39 month=87 monthly=24 months=18 more=107 morning=-48
most=167 moves=-28 movie=85 much=66 multiple=-26 must=35 my=-80 myself=35 name=238 named=-31 natural=61
necessarily=-20 necessary=53 need=-44 needed=88 needs=40 network=-34 networks=-25 never=94 new=106 news=35
newsletter=67 next=46 nice=35 night=-27 no=102 non=-41 nor=-25 not=-70 note=-929 nothing=89 notice=-21
noticed=24 now=114 obligation=52 occurred=-25 of=-70 off=-101 offer=142 offering=39 offers=148 office=71
often=-33 ok=-87 old=-135 on=-93 ones=-44 online=143 only=86 opens=-29 operating=-20 operations=-36
opinions=32 opportunities=42 opportunity=123 opt=82 options=-89 order=181 orders=43 other=-84 others=46
otherwise=-23 our=295 own=42 owner=-36 package=39 packages=-23 page=38 pages=23 paid=83 parking=-24
particular=-35 particularly=-41 partner=69 partnership=33 party=64 pass=-41 passed=32 password=25 pattern=34
pay=53 paying=154 payment=34 people=22 per=48 perhaps=-75 period=32 permission=25 person=75 personal=96
photo=-29 physical=23 pictures=89 place=36 places=44 plain=27 plan=-65 plans=-31 platform=49 play=68 please=45
pleased=26 pleasure=41 plug=-41 plus=113 pm=-54 point=-62 policy=-26 portion=-24 possibility=21 post=-92
posting=-86 posts=-29 pounds=-33 powerful=45 practice=-20 pre=-22 preferences=-55 premium=104 prepare=20
prepared=43 present=48 presented=20 pretty=-44 prevent=-26 price=57 prior=-33 priority=-37 privileged=-21
probably=-47 problem=-130 process=60 product=104 products=66 professional=98 profit=46 program=114 programs=32
promote=28 property=31 proposed=-25 proud=34 provide=62 providing=-42 provisions=-19 public=-57 published=-24
purchased=41 purchasing=39 pursue=-23 put=34 qualify=51 quality=40 quantity=25 question=-60 questions=-27
quick=26 quicker=44 quickly=-21 quit=-32 quite=-30 quote=33 raise=-37 ran=-22 range=34 rate=67 rates=192
rather=-35 ratio=47 re=-686 reach=79 reading=-20 ready=182 real=154 reason=-70 reasonable=-29 recall=-32
receive=249 receiving=44 recently=53 record=37 records=41 recruiting=23 red=-23 references=-37 reflect=24
regards=46 relationship=58 relative=-28 release=-45 released=-48 relevant=24 reliable=25 reliance=-26
remember=34 reminder=-49 removal=41 remove=327 removed=294 rent=-25 reply=199 report=-64 reported=-38
reporting=-41 reports=-47 represent=30 representing=-27 request=-54 requested=-26 requests=-32 required=83
requires=-28 resend=-30 reset=24 resident=26 resolution=-21 resources=37 response=32 responses=-23 rest=-49
restricted=-23 result=50 results=26 retrieve=-31 retrieving=-44 return=29 review=-49 reviews=22 right=33
rights=-24 risk=59 room=-85 rules=-33 run=-108 running=-51 safe=106 said=-65 sales=62 same=-89 save=37
saved=35 savings=25 say=-66 saying=24 says=-45 scale=-23 schedule=-19 school=44 screen=33 season=-22
seconds=-20 secret=213 sector=25 see=70 seeking=34 seem=-63 seems=-111 seen=63 select=24 selected=48 sell=-26
selling=24 send=143 sender=-33 sending=77 sends=21 senior=-50 sense=-43 sent=41 serious=32 server=-89
servers=-21 service=109 session=-27 set=-80 setting=-30 setup=-28 several=31 share=35 sharing=40 she=-27
ship=35 shop=-20 short=44 shortly=37 should=-44 show=55 shown=-25 side=25 sign=-20 signed=67 signing=-29
similar=-19 simple=99 simply=120 since=-87 sincerely=212 single=-23 site=174 sites=96 situation=71 six=-63
size=103 skills=45 sleep=51 slightly=-63 small=21 snapshot=21 so=-121 software=-101 solely=-28 solution=-107
solutions=41 some=-43 someone=-75 something=-137 sometimes=26 somewhere=-24 soon=72 sorry=-63 space=-37
speak=-29 speaking=-30 special=84 specific=-29 specifically=-27 sponsor=-126 spot=-24 standard=-63
standards=-35 starting=-78 state=42 stated=23 status=-65 step=23 steps=24 still=-53 stock=37 stop=-59
story=-26 stream=22 strictly=27 structure=-27 study=30 stuff=-73 submit=20 submitted=36 subscribe=58
subscriber=22 subscription=23 success=25 successful=60 successfully=-79 such=-21 suggest=-53 suggested=-38
suggestions=-37 sum=41 summary=-34 summer=20 super=71 supplement=22 support=-19 sure=-89 suspended=23 sweet=30
switch=-21 systems=-27 table=-44 tag=-74 take=46 taking=-19 talk=33 talking=-30 targeted=37 technical=-43
technologies=-39 technology=59 telephone=40 tell=59 tells=-40 ten=20 term=26 test=-58 tests=24 text=-50
than=60 thank=114 thanks=-51 that=-112 that's=-99 the=-132 their=-44 them=-120 then=-53 there=-154 there's=-48
therefore=-24 these=92 they=-45 they're=-49 things=-70 think=-35 thinking=42 those=-63 though=-51 thousand=22
thousands=106 threat=-28 three=24 through=-62 ticket=25 tickets=28 tight=21 time=108 timely=-36 times=-50
tips=29 to=-66 together=-91 toll=87 tomorrow=-30 too=66 tool=-22 tools=-23 top=103 total=59 towards=22
track=52 traffic=44 training=81 transaction=70 transactions=33 transfer=66 transferred=30 travel=39 trial=65
tried=21 true=119 truly=29 trust=32 try=-47 trying=-73 type=47 ultimate=73 unable=-38 under=64 understand=-41
understanding=-36 unique=75 unit=22 units=22 unless=-21 unsubscribe=169 until=-108 up=35 update=-89
updated=-51 updates=-46 upgrade=-25 upgraded=-36 upside=37 us=128 use=-158 useful=-42 user=-117 uses=-25
using=-53 usually=-42 valuable=39 value=53 valued=36 version=-53 versions=-43 very=59 via=-46 video=121
videos=43 view=32 visit=84 voice=47 volume=-31 wait=37 waiting=48 want=163 wanted=69 wants=-30 warning=-85
wasn't=-24 watch=74 ways=-37 we=33 weather=-26 web=92 website=123 week=32 week's=-34 weekend=-88 weekly=-25
weeks=90 well=-22 went=-39 were=-132 what=-104 what's=-59 when=-63 where=-49 which=-107 while=-55 who=57
width=20 wife=48 will=157 willing=49 winning=23 wish=87 with=-18 within=157 without=50 women=189 won=30
word=28 works=-26 world=40 world's=37 worldwide=64 worse=-44 worth=-30 would=-70 write=41 writes=-38
writing=-49 wrong=-55 wrote=-49 year=37 years=80 yes=-72 yet=-108 you=56 you'll=-57 you're=82 you've=26
young=-27 your=223 yours=108 yourself=155
"""

ANSWERED = """
_bias=-388 bulk=-95 cc=13 greeted=-3 length=-49 question=36 recipients=-32 reply=34 request=49 to=98
unnamed=-112
"""
